package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file is the part of split-outputs for a function that selects an output of each package in a list.

// checkMapped matches
//
//	map (p: p.lib) [ cuda_cudart libcublas ]
func (s *splitPass) checkMapped(call *nixparse.Apply) {
	selections, elements := usage.Selections(s.file, call)
	for _, selection := range selections {
		output := selection.Path[0].Name
		if !slices.Contains([]string{"bin", "dev", "include", "lib", "static", "stubs"}, output) {
			continue
		}
		var finding Finding
		var first origin.Value
		for _, element := range elements {
			pkg, ok := element.Value.Package()
			use := outputUse{packageUse: &packageUse{selection, element.Value, pkg}}
			use.value.Output = output
			if ok && !pkg.IsToolkit() && element.Mapping == nil && use.isMissingOn(s.layout) {
				if finding.plan == nil {
					finding, first = s.missingInMapping(use, selection), element.Value
				}
				finding.about = append(finding.about, s.aboutPackage(element.Package)...)
			}
		}
		if finding.plan != nil {
			s.report(selection.Span(), first, finding)
		}
	}
}

func (s *splitPass) missingInMapping(use outputUse, selection *nixparse.Select) Finding {
	finding, output := s.missingOutput(use), use.value.Output
	path := usage.Of(s.file, selection).Path
	if output == "dev" && strings.HasPrefix(path, "include") {
		output = "include"
	}
	finding.Help = fmt.Sprintf("use `lib.%s`, which falls back to the default output", s.getter(output))
	finding.plan = func(fix *rewrite.Fix) error {
		if output == "stubs" && path != "" {
			return errors.New("the stubs are in lib/stubs now; mend the path by hand")
		}
		lib, err := s.lib(fix, selection, use.value)
		s.edit(fix).Replace(selection, lib+"."+s.getter(output)+" "+s.file.Text(selection.Subject), rewrite.Call)
		return err
	}
	return finding
}
