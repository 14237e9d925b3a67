package drvdiff

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/nix-community/go-nix/pkg/derivation"
)

// variables returns all that a derivation says, but for its inputs. Structured attributes are
// unpacked, a nested one under a dotted name.
func variables(drv *derivation.Derivation) map[string]string {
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

func (d *Differ) compareVariables(before, after *derivation.Derivation) []Variable {
	olds, news := variables(before), variables(after)
	var differing []Variable
	for _, name := range keysOfBoth(olds, news) {
		old, inOld := olds[name]
		fresh, inNew := news[name]
		isOutput := before.Outputs[name] != nil && after.Outputs[name] != nil
		switch {
		case !inOld:
			differing = append(differing, d.variable(name, nil, &fresh))
		case !inNew:
			differing = append(differing, d.variable(name, &old, nil))
		case !isOutput && !d.alike(old, fresh):
			differing = append(differing, d.variable(name, &old, &fresh))
		}
	}
	return differing
}

// variable folds the hashes out of two values, unless nothing else tells them apart.
func (d *Differ) variable(name string, before, after *string) Variable {
	fold := func(value *string) *string {
		if value == nil {
			return nil
		}
		return new(d.spell(d.storePath.ReplaceAllString(*value, "")))
	}
	v := Variable{Name: name, Before: fold(before), After: fold(after)}
	if before != nil && after != nil && *v.Before == *v.After {
		v.Before, v.After = new(d.spell(*before)), new(d.spell(*after))
	}
	return v
}

// hashLike matches what may be a store path's hash, or a digest in base 16.
var hashLike = regexp.MustCompile(`[0-9a-z]{32,}`)

// alike reports whether two texts differ only in counterparts, and in the text or digest of edited files.
func (d *Differ) alike(before, after string) bool {
	if before == after || d.alikeButForHashes(before, after) {
		return true
	}
	edited := before
	for _, edit := range d.edits {
		if strings.Contains(edited, edit.Before) && strings.Contains(after, edit.After) {
			edited = strings.ReplaceAll(edited, edit.Before, edit.After)
		}
	}
	return edited != before && d.alikeButForHashes(edited, after)
}

func (d *Differ) alikeButForHashes(before, after string) bool {
	if len(before) != len(after) {
		return false
	}
	done := 0
	for _, span := range hashLike.FindAllStringIndex(before, -1) {
		hashes := pair{before[span[0]:span[1]], after[span[0]:span[1]]}
		if before[done:span[0]] != after[done:span[0]] {
			return false
		}
		if hashes.before != hashes.after && !d.counterparts[hashes] && !d.digestsOfEdit(hashes) {
			return false
		}
		done = span[1]
	}
	return before[done:] == after[done:]
}

// digestsOfEdit reports whether builtins.hashFile gives these for an edited file.
func (d *Differ) digestsOfEdit(hashes pair) bool {
	if d.digests == nil {
		d.digests = map[pair]bool{}
		for _, edit := range d.edits {
			olds, news := digests(edit.Before), digests(edit.After)
			for i := range olds {
				d.digests[pair{olds[i], news[i]}] = true
			}
		}
	}
	return d.digests[hashes]
}

func digests(text string) []string {
	data := []byte(text)
	return strings.Fields(fmt.Sprintf("%x %x %x %x", md5.Sum(data), sha1.Sum(data), sha256.Sum256(data), sha512.Sum512(data)))
}
