package drvdiff

import (
	"maps"
	"slices"
	"strings"

	"github.com/nix-community/go-nix/pkg/derivation"

	"tflint/cmd/tflint/internal/verify/drv"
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
			// Only the taker names the outputs of a derivation that is itself yet to be built.
			for _, output := range before.InputDerivations[olds[0]] {
				d.pairOutput(pair{olds[0], news[0]}, output)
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

// inputsOnlyOf groups by name the inputs of taker that other lacks. Namesakes, such as the many
// called "source", are in the order in which taker mentions them, which is how they pair.
func (d *Differ) inputsOnlyOf(taker, other *derivation.Derivation) (map[string][]string, error) {
	byName := map[string][]string{}
	inputs := slices.AppendSeq(slices.Clone(taker.InputSources), maps.Keys(taker.InputDerivations))
	slices.Sort(inputs)
	for _, input := range slices.Compact(inputs) {
		if _, shared := other.InputDerivations[input]; !shared && !slices.Contains(other.InputSources, input) {
			byName[drv.NameOf(input)] = append(byName[drv.NameOf(input)], input)
		}
	}
	for _, namesakes := range byName {
		if len(namesakes) > 1 {
			if err := d.sortByMention(namesakes, taker); err != nil {
				return nil, err
			}
		}
	}
	return byName, nil
}

func (d *Differ) sortByMention(inputs []string, taker *derivation.Derivation) error {
	values := drv.Variables(taker)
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
		for _, output := range taker.InputDerivations[input] {
			spellings = append(spellings, drv.Spelling(input, d.outputs[input], output))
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

// outputsUsed lists which outputs of its inputs taker takes.
func outputsUsed(taker *derivation.Derivation) string {
	var used []string
	for input, outputs := range taker.InputDerivations {
		used = append(used, strings.TrimSuffix(drv.NameOf(input), ".drv")+"^"+strings.Join(outputs, "+"))
	}
	slices.Sort(used)
	return strings.Join(used, " ")
}

func isDrv(storePath string) bool { return strings.HasSuffix(storePath, ".drv") }
