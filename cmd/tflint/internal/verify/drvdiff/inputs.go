package drvdiff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nix-community/go-nix/pkg/derivation"
)

// compareInputs pairs the inputs by name and returns the causes found below them.
// Inputs without a partner are noted in cause.
func (d *Differ) compareInputs(before, after *derivation.Derivation, cause *Cause) ([]*Cause, error) {
	removed, err := d.inputsOnlyOf(before, after)
	if err != nil {
		return nil, err
	}
	added, err := d.inputsOnlyOf(after, before)
	if err != nil {
		return nil, err
	}
	var causes []*Cause
	seen := map[*Cause]bool{}
	for _, name := range keysOfBoth(removed, added) {
		olds, news := removed[name], added[name]
		shown := strings.TrimSuffix(name, ".drv")
		for ; len(olds) > 0 && len(news) > 0; olds, news = olds[1:], news[1:] {
			below, err := d.compareInput(olds[0], news[0])
			if err != nil {
				return nil, err
			}
			for _, found := range below {
				if !seen[found] {
					seen[found] = true
					causes = append(causes, found)
				}
			}
		}
		if len(olds) > 0 {
			cause.InputsRemoved = append(cause.InputsRemoved, shown)
		}
		if len(news) > 0 {
			cause.InputsAdded = append(cause.InputsAdded, shown)
		}
	}
	return causes, nil
}

func (d *Differ) compareInput(before, after string) ([]*Cause, error) {
	if isDrv(before) {
		return d.Compare(before, after)
	}
	return d.compareSources(before, after), nil
}

// inputsOnlyOf groups by name the inputs of drv that other lacks. Namesakes, such as the many
// called "source", are in the order in which drv mentions them, which is how they pair.
func (d *Differ) inputsOnlyOf(drv, other *derivation.Derivation) (map[string][]string, error) {
	byName := map[string][]string{}
	inputs := slices.AppendSeq(slices.Clone(drv.InputSources), maps.Keys(drv.InputDerivations))
	slices.Sort(inputs)
	for _, input := range slices.Compact(inputs) {
		if _, shared := other.InputDerivations[input]; !shared && !slices.Contains(other.InputSources, input) {
			byName[nameOf(input)] = append(byName[nameOf(input)], input)
		}
	}
	for _, namesakes := range byName {
		if len(namesakes) > 1 {
			if err := d.sortByMention(namesakes, drv); err != nil {
				return nil, err
			}
		}
	}
	return byName, nil
}

func (d *Differ) sortByMention(inputs []string, drv *derivation.Derivation) error {
	values := variables(drv)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text.WriteString(values[name])
	}
	first := map[string]int{}
	for _, input := range inputs {
		if isDrv(input) && d.outputs[input] == nil {
			if _, err := d.read(input); err != nil {
				return err
			}
		}
		spellings := []string{input}
		for _, output := range d.outputs[input] {
			spellings = append(spellings, cmp.Or(output.Path, input))
		}
		first[input] = text.Len()
		for _, spelling := range spellings {
			if at := strings.Index(text.String(), spelling); at >= 0 {
				first[input] = min(first[input], at)
			}
		}
	}
	slices.SortStableFunc(inputs, func(a, b string) int { return first[a] - first[b] })
	return nil
}

// outputsUsed lists which outputs of its inputs drv takes.
func outputsUsed(drv *derivation.Derivation) string {
	var used []string
	for input, outputs := range drv.InputDerivations {
		used = append(used, strings.TrimSuffix(nameOf(input), ".drv")+"^"+strings.Join(outputs, "+"))
	}
	slices.Sort(used)
	return strings.Join(used, " ")
}

func isDrv(storePath string) bool { return strings.HasSuffix(storePath, ".drv") }
