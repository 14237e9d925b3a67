package scan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// The first of these that fits a folder on the way to a file gives the file its mark.
var markedFolders = []struct {
	name *regexp.Regexp
	mark catalog.Mark
}{
	{regexp.MustCompile(`(?i)^((third|3rd)[-_]?party|vendor(ed)?|extern(als?)?|_?deps|dependencies|submodules|subprojects|node_modules|site-packages)$`), catalog.InVendored},
	{regexp.MustCompile(`(?i)^((\w+[-_]|g|unit|perf)?tests?|testing|test[-_]?(data|suite)|bench(es|marks?)?)$`), catalog.InTest},
	{regexp.MustCompile(`(?i)^(examples?|samples?|demos?|tutorials?|docs?)$`), catalog.InExample},
}

var testFile = regexp.MustCompile(`(?i)^(tests?|bench(mark)?)[-_.]|[-_](tests?|unittest|bench(mark)?)\.`)

// markOf returns the mark that a file has by its place.
func (t *tree) markOf(file string) catalog.Mark {
	inner := file
	// An archive's only folder is named for the package, which may well be "tests".
	if t.isArchive && len(t.tops) == 1 && t.folders[t.tops[0]] {
		inner = file[len(t.tops[0])+1:]
	}
	for _, row := range markedFolders {
		if slices.ContainsFunc(strings.Split(path.Dir(inner), "/"), row.name.MatchString) {
			return row.mark
		}
	}
	if testFile.MatchString(path.Base(file)) {
		return catalog.InTest
	}
	for folder := range foldersAbove(file) {
		if t.optional[folder] {
			return catalog.InOption
		}
	}
	return ""
}

// isAside reports whether a file is among tests or examples, where odd data is common.
func (t *tree) isAside(file string) bool {
	mark := t.markOf(file)
	return mark == catalog.InTest || mark == catalog.InExample
}
