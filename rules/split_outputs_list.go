package rules

import (
	"errors"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/usage"
)

// This file is the part of split-outputs for a named list that is used in several ways. No one output
// suits them all, so the getter goes where the list is used.

// checkSharedLists matches
//
//	let libs = [ cudnn libcublas ]; in { packages = libs; CPATH = makeIncludePath libs; }
func (s *splitPass) checkSharedLists() {
	var lists []*nixparse.Assign
	elements := map[*nixparse.Assign][]outputUse{}
	for _, use := range s.uses {
		// A list whose uses agree on a path is mended in its elements.
		if list := usage.NamedListOf(use.Expr); list != nil && use.Kind != usage.Path && use.Kind != usage.Root {
			if elements[list] == nil {
				lists = append(lists, list)
			}
			elements[list] = append(elements[list], use)
		}
	}
	for _, list := range lists {
		for _, consumer := range usage.Consumers(s.file, list) {
			s.checkConsumer(consumer, elements[list])
		}
	}
}

func (s *splitPass) checkConsumer(consumer usage.Consumer, elements []outputUse) {
	var finding Finding
	var wrong []outputUse
	for _, element := range elements {
		element.Use = consumer.Use
		if consumer.Kind != usage.Path && consumer.Kind != usage.Root || element.isMissingOn(s.layout) {
			continue
		}
		if found, ok := s.judge(element); ok {
			if wrong == nil {
				finding = found
			}
			wrong, finding.about = append(wrong, element), append(finding.about, s.aboutPackage(element.Expr)...)
		}
	}
	if wrong == nil {
		return
	}
	finding.plan = func(*rewrite.Fix) error {
		return errors.New("other code uses the same list; give this use a list of its own, then fix again")
	}
	if getter := s.getterForAll(consumer, wrong[0]); getter != "" {
		finding.Help = fmt.Sprintf("use `map lib.%s %s` here", getter, s.file.Text(consumer.List))
		finding.plan = func(fix *rewrite.Fix) error {
			lib, err := s.lib(fix, consumer.List, wrong[0].value)
			mapper := "map "
			if !s.file.Scopes.Lookup(consumer.List, "map").Global {
				mapper = "builtins.map "
			}
			s.edit(fix).Call(consumer.List, mapper+lib+"."+getter+" ")
			return err
		}
	}
	s.report(consumer.List.Span(), wrong[0].value, finding)
}

// getterForAll returns the getter that leads every element of a list to a consumer's path, or "".
func (s *splitPass) getterForAll(consumer usage.Consumer, wrong outputUse) string {
	home, known := wrong.Component.OutputHolding(consumer.Path, s.layout)
	getter := s.getterFor(home)
	outputs := catalog.GetterOutputs(getter)
	if !known || consumer.Kind != usage.Path || home.Path != consumer.Path || outputs == nil {
		return ""
	}
	elements, hasOthers := usage.Elements(s.file, consumer.List)
	isAlwaysCUDA := guard.UnderCUDA(s.file, consumer.List)
	for _, element := range elements {
		pkg, isPackage := element.Value.Package()
		if !isPackage || pkg.IsToolkit() {
			hasOthers = true
			continue
		}
		isAlwaysCUDA = isAlwaysCUDA || element.Guard == nil
		after := outputUse{&packageUse{element.Expr, element.Value, pkg}, usage.Use{Getter: outputs}}
		if element.Mapping != nil || after.lacksOn(s.layout, consumer.Path) {
			return ""
		}
	}
	// Other packages may change their output too, which a build without CUDA must not notice.
	keepsOthers := slices.Equal(consumer.Getter, []string{"dev"}) && outputs[len(outputs)-1] == "dev"
	if hasOthers && !keepsOthers && (!isAlwaysCUDA || home.Path != outputs[0]) {
		return ""
	}
	return getter
}
