package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tflint/rules/catalog"
)

// Inference is what a package's sources need on a target.
type Inference struct {
	Target Target
	CUDA   catalog.Version
	// Set is the package set to take the components from.
	Set    string
	Needs  []catalog.Need
	Unseen []catalog.Unseen
}

// How many places the text shows. JSON has them all.
const shownEvidence, shownUnseen = 3, 10

// Components prints each component with its evidence, the lists to paste, and what was out of view.
func (p *Printer) Components(in *Inference) {
	for _, need := range in.Needs {
		p.evidence(need)
	}
	if len(in.Needs) == 0 {
		p.Say("Nothing that was read needs a CUDA component.")
	}
	p.inputs("nativeBuildInputs", in, func(need catalog.Need) bool { return need.Native })
	p.inputs("buildInputs", in, func(need catalog.Need) bool { return need.Host })
	p.line()
	if len(in.Unseen) == 0 {
		p.Labelled(Good, "complete:", "all of the code was in view.")
	} else {
		p.Labelled(Notable, "not complete:", "code that is out of view may need more.")
	}
	for _, unseen := range in.Unseen[:min(len(in.Unseen), shownUnseen)] {
		p.line("  ", Safe(placeOf(unseen.File, unseen.Line)), ": ", Safe(unseen.Why))
	}
	p.more(len(in.Unseen) - shownUnseen)
	p.Say("Target: %s, with CUDA %v.", describe(in.Target), in.CUDA)
	if in.Target.Release < catalog.CUDAPackagesBegin {
		p.Say("That release has no cudaPackages, so the list is for %v.", catalog.CUDAPackagesBegin)
	}
}

func (p *Printer) evidence(need catalog.Need) {
	p.line(p.paint(bold, need.Name))
	for _, e := range need.Evidence[:min(len(need.Evidence), shownEvidence)] {
		what := e.Name
		switch e.Kind {
		case catalog.ByCUDASource:
			what = "CUDA source"
		case catalog.ByNeeded:
			what = "DT_NEEDED " + what
		}
		if e.Through != "" {
			what += ", which needs " + e.Through
		}
		if e.Mark != "" {
			what += " (" + string(e.Mark) + ")"
		}
		p.line("  ", p.paint(cyan, Safe(placeOf(e.File, e.Line))), ": ", Safe(what))
	}
	p.more(len(need.Evidence) - shownEvidence)
}

func (p *Printer) more(count int) {
	if count > 0 {
		p.line("  and ", strconv.Itoa(count), " more")
	}
}

func placeOf(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

func (p *Printer) inputs(attribute string, in *Inference, belongs func(catalog.Need) bool) {
	if !slices.ContainsFunc(in.Needs, belongs) {
		return
	}
	p.line("\n", attribute, " = with ", in.Set, "; [")
	for _, need := range in.Needs {
		if !belongs(need) {
			continue
		}
		var notes []string
		if !strings.HasSuffix(need.Name, "_"+need.Reason) { // cuda_nvcc is plainly there for nvcc
			notes = append(notes, need.Reason)
		}
		if remark := need.Remark(in.Needs); remark != "" {
			notes = append(notes, remark)
		}
		if len(notes) == 0 {
			p.line("  ", need.Name)
		} else {
			p.line("  ", need.Name, " # ", Safe(strings.Join(notes, ", ")))
		}
		if need.Archive != "" {
			p.line("  ", need.Name, ".static # ", Safe(need.Archive))
		}
	}
	p.line("];")
}

type jsonComponent struct {
	Name     string         `json:"name"`
	Native   bool           `json:"native"`
	Host     bool           `json:"host"`
	Reason   string         `json:"reason"`
	Archive  string         `json:"archive,omitempty"`
	Mark     catalog.Mark   `json:"mark,omitempty"`
	Evidence []jsonEvidence `json:"evidence"`
}

type jsonEvidence struct {
	Kind    catalog.EvidenceKind `json:"kind"`
	Name    string               `json:"name"`
	File    string               `json:"file"`
	Line    int                  `json:"line,omitempty"`
	Mark    catalog.Mark         `json:"mark,omitempty"`
	Through string               `json:"through,omitempty"`
}

type jsonUnseen struct {
	File string       `json:"file"`
	Line int          `json:"line,omitempty"`
	Why  string       `json:"why"`
	Mark catalog.Mark `json:"mark,omitempty"`
}

// ComponentsJSON prints one object, with a component or a place out of view on each line.
func (p *Printer) ComponentsJSON(in *Inference) {
	p.write(fmt.Sprintf(`{"nixpkgs":"%v","cuda":"%v","complete":%t,"components":`, in.Target.Release, in.CUDA, len(in.Unseen) == 0))
	components := newJSONList[jsonComponent](p)
	for _, need := range in.Needs {
		item := jsonComponent{Name: need.Name, Native: need.Native, Host: need.Host, Reason: need.Reason, Archive: need.Archive, Mark: need.Mark}
		for _, e := range need.Evidence {
			item.Evidence = append(item.Evidence, jsonEvidence(e))
		}
		components.add(&item)
	}
	components.end()
	p.write(`,"unseen":`)
	places := newJSONList[jsonUnseen](p)
	for _, unseen := range in.Unseen {
		places.add(&jsonUnseen{unseen.File, unseen.Line, unseen.Why, unseen.Mark})
	}
	places.end()
	p.line("}")
}
