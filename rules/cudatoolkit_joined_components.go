package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/usage"
)

// This file is the part of cudatoolkit-joined that chooses the components.

// isForTensorFlow reports whether TensorFlow's configuration, which JAX shares, gets the join.
func (j *toolkitJoin) isForTensorFlow() bool {
	return usage.Reaches(j.file, j.Call, usage.Names("TF_CUDA_PATHS")) ||
		usage.Reaches(j.file, j.Call, usage.Names("CUDA_TOOLKIT_PATH")) &&
			slices.ContainsFunc(j.extentOf(j.Call), func(part nixparse.Node) bool { return strings.Contains(j.file.Text(part), "TF_NEED_CUDA") })
}

func (j *toolkitJoin) components() []catalog.Member {
	members := catalog.ToolkitComponents(j.target.Release)
	if j.isForTensorFlow() {
		members = catalog.TensorFlowComponents(j.target.Release)
	}
	for _, file := range j.namedFiles() {
		owner, ok := catalog.OwnerOf(file, catalog.Version{})
		if ok && !owner.Component.Separate && owner.Source.Verified &&
			!slices.ContainsFunc(members, func(member catalog.Member) bool { return member.Component == owner.Component }) {
			members = append(members, catalog.Member{Component: owner.Component, Reason: file[strings.LastIndexByte(file, '/')+1:]})
		}
	}
	return members
}

var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s"'=,])-l(\w+)|\b(lib[\w-]+\.(?:so|a))\b|\b(\w+\.h)\b`)
})

// namedFiles returns the toolkit paths that the build names: below the join, or by a library's or header's name.
func (j *toolkitJoin) namedFiles() []string {
	var files []string
	if j.binding != nil {
		for _, use := range j.file.Scopes.Uses(j.binding) {
			if variable, ok := use.(*nixparse.Var); ok {
				files = append(files, usage.Of(j.file, variable).Path)
			}
		}
	}
	return append(files, j.filesInText()...)
}

func (j *toolkitJoin) filesInText() []string {
	b := j.buildOf(j.Call)
	if known, ok := j.namedInText[b]; ok {
		return known
	}
	var files []string
	for _, part := range j.extentOf(j.Call) {
		usage.EachText(part, func(text *nixparse.Text) {
			for _, match := range fileName().FindAllStringSubmatch(text.Raw, -1) {
				switch {
				case match[1] != "":
					files = append(files, "lib/lib"+match[1]+".so")
				case match[2] != "":
					files = append(files, "lib/"+match[2])
				default:
					files = append(files, "include/"+match[3])
				}
			}
		})
	}
	j.namedInText[b] = files
	return files
}

// componentList writes what follows `cudaComponents =`. A component that only some of the possible
// CUDA versions have goes under a guard.
func (j *toolkitJoin) componentList(set cudaSet, lib string) string {
	pkg, _ := j.toolkit.Package()
	pin := pkg.CUDA
	if j.toolkit.IsArgument || j.target.MovePins && pin != j.target.CUDA {
		pin = catalog.Version{}
	}
	possible := j.possibleCUDA(pin)
	if len(possible) == 0 {
		possible = j.possibleCUDA(catalog.Version{})
	}
	var always, guarded []string
	for _, member := range j.components() {
		if !slices.ContainsFunc(possible, member.Component.CUDA.Contains) {
			continue
		}
		item := set.component(member.Component)
		if member.BuildHost {
			item = fmt.Sprintf("(%s.__spliced.buildHost or %s)", item, item)
		}
		if test := set.inRange(lib, member.Component.CUDA, possible); test != "" {
			guarded = append(guarded, fmt.Sprintf("++ %s.optionals (%s) [ %s ]", lib, test, item))
		} else if member.Reason != "" {
			always = append(always, item+" # "+member.Reason)
		} else {
			always = append(always, item)
		}
	}
	with := "with " + set.code + ";"
	if len(guarded) == 0 {
		return " " + with + " " + listOf(always)
	}
	return "\n" + indented(strings.Join(slices.Concat([]string{with, listOf(always)}, guarded), "\n"))
}
