package drvdiff

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"regexp"
	"strings"

	"github.com/nix-community/go-nix/pkg/derivation"

	"tflint/cmd/tflint/internal/verify/drv"
)

func (d *Differ) compareVariables(before, after *derivation.Derivation) []Variable {
	olds, news := drv.Variables(before), drv.Variables(after)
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

// hashLike matches what may be the hash of a store path or placeholder, or a digest in base 16.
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
