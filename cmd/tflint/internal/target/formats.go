package target

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

type flakeLock struct {
	Root  string
	Nodes map[string]struct {
		Inputs           map[string]flakeInput
		Original, Locked flakeSource
	}
}

// flakeInput is a node's name, or else the path of inputs from the root that it follows.
type flakeInput struct {
	node    string
	follows []string
}

func (in *flakeInput) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, &in.follows)
	}
	return json.Unmarshal(text, &in.node)
}

type flakeSource struct {
	ID, Repo, Ref, Rev, URL string
	LastModified            int64
}

var commitHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|/)[0-9a-f]{7,40}($|\.tar|\.zip)`) })

// isBareRevision reports whether a source names a commit and no branch. The commit may then be of
// any branch, so its date says nothing of the release.
func (s flakeSource) isBareRevision() bool {
	if s.Ref != "" {
		return commitHash().MatchString(s.Ref)
	}
	return s.Rev != "" || commitHash().MatchString(s.URL)
}

// flakePins gives the flake's own inputs. The nixpkgs of a tool that it uses says nothing
// about its packages.
func flakePins(text []byte) ([]pin, error) {
	var lock flakeLock
	if err := decode(text, &lock); err != nil {
		return nil, err
	}
	root, ok := lock.Nodes[lock.Root]
	if !ok {
		return nil, errors.New("it has no root node")
	}
	var pins []pin
	for name, input := range root.Inputs {
		steps := maxFollows
		node := lock.Nodes[lock.resolve(input, &steps)]
		original, locked := node.Original, node.Locked
		if original == (flakeSource{}) && locked == (flakeSource{}) {
			continue // it follows nothing, as a flake does that leaves the choice to its user
		}
		p := pin{
			name:   name,
			repo:   cmp.Or(original.Repo, original.ID, locked.Repo),
			branch: cmp.Or(original.Ref, locked.Ref),
			urls:   []string{locked.URL, original.URL},
		}
		if !original.isBareRevision() {
			p.date = time.Unix(locked.LastModified, 0)
		}
		pins = append(pins, p)
	}
	return pins, nil
}

// maxFollows ends a cycle of follows.
const maxFollows = 1000

// resolve gives the name of the node that an input leads to, or "" if it leads nowhere.
func (l *flakeLock) resolve(input flakeInput, steps *int) string {
	if len(input.follows) == 0 {
		return input.node
	}
	node := l.Root
	for _, name := range input.follows {
		if *steps--; *steps < 0 {
			return ""
		}
		node = l.resolve(l.Nodes[node].Inputs[name], steps)
	}
	return node
}

func npinsPins(text []byte) ([]pin, error) {
	var file struct {
		Pins map[string]struct {
			// A channel has a name, a git pin a branch, and a git release a version.
			Name, Branch, Version string
			URL                   string
			LockedURL             string `json:"locked_url"`
			Repository            struct{ Repo, URL string }
		}
	}
	if err := decode(text, &file); err != nil {
		return nil, err
	}
	var pins []pin
	for name, p := range file.Pins {
		pins = append(pins, pin{
			name:   name,
			repo:   p.Repository.Repo,
			branch: cmp.Or(p.Branch, p.Name, p.Version),
			urls:   []string{p.LockedURL, p.URL, p.Repository.URL},
		})
	}
	return pins, nil
}

func nivPins(text []byte) ([]pin, error) {
	var file map[string]struct{ Repo, Branch, Ref, URL string }
	err := decode(text, &file)
	// Users add fields of any type, and other tools write files of this name.
	if _, otherShape := errors.AsType[shapeError](err); err != nil && !otherShape {
		return nil, err
	}
	var pins []pin
	for name, p := range file {
		// For a plain git source, repo is an address.
		pins = append(pins, pin{name: name, repo: p.Repo, branch: cmp.Or(p.Branch, p.Ref), urls: []string{p.URL, p.Repo}})
	}
	return pins, nil
}

// decode is json.Unmarshal with errors for people.
func decode[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		switch {
		case len(bytes.TrimSpace(text)) == 0:
			return errors.New("it is empty")
		case bytes.HasPrefix(text, []byte("<<<<<<<")) || bytes.Contains(text, []byte("\n<<<<<<<")):
			return errors.New("it has merge conflict markers")
		}
		return fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return shapeError{mismatch}
	}
	return err
}

// shapeError is JSON of another shape than the format has.
type shapeError struct{ cause *json.UnmarshalTypeError }

func (e shapeError) Error() string {
	return fmt.Sprintf("it has an unexpected %s at %s", e.cause.Value, cmp.Or(strings.ToLower(e.cause.Field), "the top"))
}
