package drv

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/nix-community/go-nix/pkg/derivation"
)

// Variables returns all that a derivation says, but for its inputs. Structured attributes are
// unpacked, a nested one under a dotted name.
func Variables(drv *derivation.Derivation) map[string]string {
	values := map[string]string{}
	maps.Copy(values, drv.Env)
	if packed, ok := values["__json"]; ok && unpack(values, "", json.RawMessage(packed)) {
		delete(values, "__json")
		values["__structuredAttrs"] = "true"
	}
	// The builder, the system and a fixed output's hash are among the variables already.
	quoted := make([]string, len(drv.Arguments))
	for i, argument := range drv.Arguments {
		quoted[i] = `"` + argument + `"` // go-nix leaves them escaped
	}
	values["(arguments)"] = strings.Join(quoted, " ")
	return values
}

// unpack adds the members of a JSON object to values, and reports whether it had any. Other values
// stay JSON, since a builder can tell 1 from "1".
func unpack(values map[string]string, prefix string, object json.RawMessage) bool {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return false
	}
	for name, value := range members {
		if strings.Contains(name, ".") {
			name = `"` + name + `"`
		}
		if !unpack(values, prefix+name+".", value) {
			if _, taken := values[prefix+name]; taken {
				name += " (attribute)" // an output's path is a variable beside the attributes
			}
			values[prefix+name] = string(value)
		}
	}
	return len(members) > 0
}
