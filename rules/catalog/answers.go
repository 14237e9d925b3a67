package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Question asks a real nixpkgs about one attribute.
type Question struct {
	// Set is the path of the set that is asked, such as "python3Packages". It is empty for the top level.
	Set  string `json:"set,omitempty"`
	Name string `json:"name"`
	// Argument, unless empty, asks whether the attribute's `.override` takes that argument.
	Argument string `json:"argument,omitempty"`
	Topic    Topic  `json:"topic,omitempty"`
}

// A Topic narrows a Question. Without one, it asks all that an Answer holds but the Ban and the Refusal, which take Nix longer.
type Topic string

// The topics.
const (
	// MemberTopic asks for the Status of a name in any set or package. That of a package is only looked up, since its value may instantiate it.
	MemberTopic Topic = "member"
	// BanTopic asks for the Ban alone.
	BanTopic Topic = "ban"
	// RefusalTopic asks for the Refusal alone.
	RefusalTopic Topic = "refusal"
)

// A Ban is a mark in a package's meta for which nixpkgs refuses to evaluate it, with CUDA on and off.
type Ban string

// The bans.
const (
	Broken      Ban = "broken"
	Insecure    Ban = "insecure"
	Unavailable Ban = "unavailable" // it lists no platform, as a component does that its CUDA version lacks
)

// An Answer is what a real nixpkgs says to a Question.
type Answer struct {
	// Status is Unknown if the set itself does not evaluate. For an argument it is Present, Missing or Unknown.
	Status Status `json:"status,omitempty"`
	// Message is the error or the warning, in nixpkgs' words.
	Message string `json:"message,omitempty"`
	// Refusal is the error with which a package that exists declines to build, as one does that lacks support for its set's Python.
	Refusal string `json:"refusal,omitempty"`
	// Successor is the path, within the set, that the name is a plain alias of or has been renamed to.
	Successor string `json:"successor,omitempty"`
	// Outputs are those of a package, "out" included.
	Outputs []string `json:"outputs,omitempty"`
	// Supplied is set for a missing name that callPackage fills in all the same, as it did those of xorg.
	Supplied bool `json:"supplied,omitempty"`
	Ban      Ban  `json:"ban,omitempty"`
}

// Below returns the question about a dotted path within the same set.
func (q Question) Below(path string) Question {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		return Question{Set: strings.TrimPrefix(q.Set+"."+path[:dot], "."), Name: path[dot+1:]}
	}
	return Question{Set: q.Set, Name: path}
}

// Answers holds what a real nixpkgs has said, and notes what it has yet to be asked. Nix is slow to start, so
// nothing waits for an answer: the rows stand in, and whoever runs the rules puts the [Answers.Open] questions
// to Nix together and runs them again. The zero value is empty. It is safe for concurrent use.
type Answers struct {
	mu      sync.Mutex
	known   map[Question]Answer
	open    map[Question]bool
	gravest map[string]Status
}

// Add records an answer.
func (a *Answers) Add(q Question, answer Answer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.known == nil {
		a.known, a.gravest = map[Question]Answer{}, map[string]Status{}
	}
	a.known[q] = answer
	delete(a.open, q)
	status := answer.Status
	if answer.Ban != "" {
		// It makes the name worth a search for the project's own.
		status = Warns
	}
	if q.Argument == "" && q.Topic != MemberTopic && slices.Index(byGravity, status) > slices.Index(byGravity, a.gravest[q.Name]) {
		a.gravest[q.Name] = status
	}
}

var byGravity = []Status{Unknown, Missing, Aliased, Warns, Throws}

// Get returns the answer to a question, or notes it as open. The Status of an open question is Unknown.
func (a *Answers) Get(q Question) Answer {
	if a == nil {
		return Answer{}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	answer, ok := a.known[q]
	if !ok && !a.open[q] {
		if a.open == nil {
			a.open = map[Question]bool{}
		}
		// The strings may be parts of a file's text, whose memory is reused.
		a.open[Question{strings.Clone(q.Set), strings.Clone(q.Name), strings.Clone(q.Argument), q.Topic}] = true
	}
	return answer
}

// Open returns the questions that have no answer yet, in order.
func (a *Answers) Open() []Question {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.SortedFunc(maps.Keys(a.open), func(a, b Question) int {
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Argument, b.Argument), cmp.Compare(a.Topic, b.Topic))
	})
}

// Gravest returns the gravest status that a name has in any set that was asked for it, and asks nothing. A name
// that some set has given up outweighs one that a set merely lacks. It is Unknown if nothing speaks against the name.
func (a *Answers) Gravest(name string) Status {
	if a == nil {
		return Unknown
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.gravest[name] == Missing && a.known[Question{Name: name}].Status == Present {
		return Unknown
	}
	return a.gravest[name]
}
