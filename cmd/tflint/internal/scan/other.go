package scan

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// This file reads the texts whose language is not known: templates, scripts, patches, other build systems.

var (
	otherLanguage = &language{find: findInOther, comments: lineComments, isCommon: true}
	patchLanguage = &language{find: findInPatch}

	// No build reads these: prose, data, and the recipes of CI, containers and other systems.
	unreadEndings = strings.Fields(".md .mdx .rst .txt .adoc .org .tex .bib .dox .htm .html .css .svg .po .pot .1 .3 .5 .7 .8 " +
		".json .jsonl .yml .yaml .csv .tsv .log .lock .ipynb .nix .spec .bat .cmd .ps1 .sln .vcxproj .props .filters .dockerfile")
	unreadStarts = strings.Fields(". readme license licence copying notice authors codeowners news todo changes changelog " +
		"dockerfile containerfile jenkinsfile doxyfile findcuda.cmake findcudatoolkit.cmake")
)

// otherLanguageOf is for a file that languageOf does not know. It returns nil for one that is not read.
func otherLanguageOf(file string) *language {
	name := strings.ToLower(strings.TrimSuffix(path.Base(file), ".in"))
	switch ending := path.Ext(name); {
	case ending == ".patch", ending == ".diff":
		return patchLanguage
	case name == ".bazelrc":
	case slices.Contains(unreadEndings, ending), slices.ContainsFunc(unreadStarts, func(start string) bool { return strings.HasPrefix(name, start) }):
		return nil
	}
	return otherLanguage
}

func findInOther(s *source) {
	s.findIncludes()
	s.findLinkFlags()
	s.findLoadedLibraries()
	for at, name := range wordsFrom(s.text, "CUDA::", isIdentifier) {
		s.try(catalog.ByBuildName, name, at)
	}
}

// findInPatch reads the lines that a patch adds.
func findInPatch(s *source) {
	for line := range bytes.Lines(s.text) {
		if line[0] == '+' && !bytes.HasPrefix(line, []byte("+++ ")) {
			line = line[:1]
		}
		erase(line)
	}
	lineComments.blank(s.text)
	findInOther(s)
	s.findTools()
}

var goModule = regexp.MustCompile(`(?mi)^(?:require)?[ \t]*(\S+/(?:\S*(?:cuda|cublas|nvidia)\S*|cu))[ \t]+v\d`)

// findInGoMod goes by the modules' names, since nothing else says what they link.
func findInGoMod(s *source) {
	for _, match := range goModule.FindAllSubmatchIndex(s.text, -1) {
		module := string(s.text[match[2]:match[3]])
		s.expects(match[2], "vendor/"+module, "Go fetches "+module)
	}
}
