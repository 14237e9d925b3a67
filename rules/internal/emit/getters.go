package emit

import (
	"fmt"
	"strings"

	"tflint/rules/catalog"
	"tflint/rules/internal/usage"
)

// This file spells the functions of lib that pick outputs.

// Getter returns the function of lib that picks an output, without its `lib.`.
func (w *Writer) Getter(output string) string {
	name := map[string]string{"bin": "getBin", "dev": "getDev", "lib": "getLib", "include": "getInclude", "static": "getStatic"}[output]
	switch {
	case name != "" && w.Facts.Has(catalog.Lib, name):
		return name
	case output == "include":
		return "getDev"
	}
	return `getOutput "` + output + `"`
}

// GetterFor returns the getter for a file that lies in an output, or "" for the default output.
func (w *Writer) GetterFor(home catalog.Location) string {
	switch {
	case home.Output == "out":
		return ""
	case home.Path == "include" || strings.HasPrefix(home.Path, "include/"):
		return w.Getter("include")
	}
	return w.Getter(home.Output)
}

// joinOutputs returns the outputs that a join takes to hold all of a component. Before 25.11, the
// stubs output would put a libcuda.so in the join's lib, where it hides the real driver.
func (w *Writer) joinOutputs() []string {
	if w.Facts.Release < catalog.IncludeLayoutBegins {
		return []string{"bin", "dev", "lib", "static"}
	}
	return []string{"bin", "dev", "include", "lib", "static", "stubs"}
}

// joinGetter is Getter for a join. There getStatic would fall back to lib, where upstream's joins fall back to the default output.
func (w *Writer) joinGetter(output string) string {
	if output == "static" {
		return `getOutput "static"`
	}
	return w.Getter(output)
}

// pickItems returns a list element for each of some outputs of a package.
func (w *Writer) pickItems(lib, pkg string, outputs []string) []string {
	items := make([]string, len(outputs))
	for i, output := range outputs {
		items[i] = fmt.Sprintf("(%s.%s %s)", lib, w.joinGetter(output), pkg)
	}
	return items
}

// itemsOf returns an item for each of some outputs, in the style of a mapping.
func (w *Writer) itemsOf(mapping *usage.Mapping, lib string, outputs []string) []string {
	if mapping.Style == usage.Calls {
		return w.pickItems(lib, mapping.Param, outputs)
	}
	items := make([]string, len(outputs))
	for i, output := range outputs {
		switch getter := w.joinGetter(output); {
		case mapping.Style == usage.OutputNames:
			items[i] = `"` + output + `"`
		case strings.Contains(getter, " "):
			items[i] = "(" + lib + "." + getter + ")"
		default:
			items[i] = lib + "." + getter
		}
	}
	return items
}
