package drv

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// withoutDynamicInputs turns a derivation that takes outputs of derivations yet to be built into the
// plain form, the only one that go-nix reads. Each such output is listed under a name like "out^dev".
func withoutDynamicInputs(data []byte) ([]byte, error) {
	rest, dynamic := bytes.CutPrefix(data, []byte(`DrvWithVersion("xp-dyn-drv",`))
	if !dynamic {
		return data, nil
	}
	// The outputs come first, then the inputs. Neither has a bracket in a string, and both are JSON but for their tuples.
	start := bytes.Index(rest, []byte("],[")) + len("],")
	decoder := json.NewDecoder(strings.NewReader(strings.NewReplacer("(", "[", ")", "]").Replace(string(rest[start:]))))
	var inputs []named
	if err := decoder.Decode(&inputs); err != nil {
		return nil, err
	}
	plain := make([]string, len(inputs))
	for i, input := range inputs {
		outputs, _ := json.Marshal(input.outputs) // strings cannot fail
		plain[i] = "(" + strconv.Quote(input.name) + "," + string(outputs) + ")"
	}
	return slices.Concat([]byte("Derive("), rest[:start], []byte("["+strings.Join(plain, ",")+"]"), rest[start+int(decoder.InputOffset()):]), nil
}

// named is a derivation, or an output that is one, with the outputs that are taken from it.
type named struct {
	name    string
	outputs []string
}

// UnmarshalJSON reads [NAME, OUTPUTS], or [NAME, [OUTPUTS, [NAMED...]]].
func (n *named) UnmarshalJSON(data []byte) error {
	var taken json.RawMessage
	if err := json.Unmarshal(data, &[]any{&n.name, &taken}); err != nil {
		return err
	}
	if json.Unmarshal(taken, &n.outputs) == nil {
		return nil
	}
	var nested []named
	if err := json.Unmarshal(taken, &[]any{&n.outputs, &nested}); err != nil {
		return errors.Join(errors.New("an input is of no known form"), err)
	}
	for _, inner := range nested {
		for _, output := range inner.outputs {
			n.outputs = append(n.outputs, inner.name+"^"+output)
		}
	}
	return nil
}
