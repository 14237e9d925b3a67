package nixpkgs

import (
	"context"
	_ "embed"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/nix"
	"tflint/rules/catalog"
)

//go:embed driver.nix
var driver []byte

// job is one task for driver.nix: to list names, to tell what one offers, or else to answer a question.
type job struct {
	List     string        `json:"list,omitempty"`
	Offer    string        `json:"offer,omitempty"`
	Set      []string      `json:"set"`
	Name     string        `json:"name"`
	Argument string        `json:"argument,omitempty"`
	Topic    catalog.Topic `json:"topic,omitempty"`
}

func (j job) String() string { return strings.Join(append(slices.Clip(j.Set), j.Offer+j.Name), ".") }

// reply is what the driver gives for a job that does not fail.
type reply struct {
	Exists, Supplied     bool
	Version, CuDNN, Root string
	Names, Outputs       []string
	Ban                  catalog.Ban
}

type entry struct {
	Path   string `json:"path"`
	Marker string `json:"marker"`
}

// stageMarker starts the traces by which the driver tells how far a job came: to its set, or to its value.
const stageMarker = "tflint-nix reached the "

func (t *Tree) evaluate(ctx context.Context, jobs []job) ([]nix.Result[reply], error) {
	path, err := t.Path(ctx)
	if err != nil {
		return nil, err
	}
	n, err := t.Nix(ctx)
	if err != nil {
		return nil, err
	}
	program := nix.Program{Driver: driver, Entry: entry{path, stageMarker}, Args: t.options.Args}
	// The user's setting would turn each name that warns into one that throws.
	program.Env = []string{"NIX_ABORT_ON_WARN=0"}
	// Once the tree has been surveyed, any name may throw.
	program.ExpectsErrors = t.facts != nil
	return nix.NewSession[job, reply](n, program, func() {}).Evaluate(ctx, jobs)
}

// ask answers the open questions in one go.
func (t *Tree) ask(ctx context.Context) error {
	if t.aliases == nil {
		path, err := t.Path(ctx)
		if err != nil {
			return err
		}
		t.aliases = readAliases(filepath.Join(path, t.record.Root))
	}
	answers := t.facts.Answers
	// Opening the questions about the successors now spares a start of Nix for each link of a chain.
	for opened := 0; len(answers.Open()) > opened; {
		questions := answers.Open()
		for _, q := range questions {
			if successor := t.aliases.successor(q); successor != "" {
				answers.Get(q.Below(successor))
			}
		}
		opened = len(questions)
	}
	questions := answers.Open()
	jobs := make([]job, len(questions))
	for i, q := range questions {
		jobs[i] = job{Set: strings.FieldsFunc(q.Set, func(r rune) bool { return r == '.' }), Name: q.Name, Argument: q.Argument, Topic: q.Topic}
	}
	results, err := t.evaluate(ctx, jobs)
	if err != nil {
		return err
	}
	for i, q := range questions {
		answer := t.interpret(q, results[i])
		answers.Add(q, answer)
		t.record.Answers = append(t.record.Answers, answered{q, answer})
		if answer.Successor != "" && q.Topic == "" {
			answers.Get(q.Below(answer.Successor))
		}
	}
	return nil
}

func (t *Tree) interpret(q catalog.Question, result nix.Result[reply]) catalog.Answer {
	stage := func(name string) int { return slices.Index(result.Output, "trace: "+stageMarker+name) }
	switch {
	case stage("set") < 0:
		return catalog.Answer{}
	case q.Topic == catalog.BanTopic:
		return catalog.Answer{Ban: result.Answer.Ban}
	case q.Topic == catalog.RefusalTopic && result.Err != nil && stage("value") >= 0:
		return catalog.Answer{Refusal: messageOf(result.Err)}
	case q.Topic == catalog.RefusalTopic:
		return catalog.Answer{}
	case q.Argument != "":
		return catalog.Answer{Status: argumentStatus(q.Argument, result)}
	case result.Err != nil && stage("value") < 0:
		message := messageOf(result.Err)
		return catalog.Answer{Status: catalog.Throws, Message: message, Successor: successorIn(message)}
	case result.Err == nil && !result.Answer.Exists:
		return catalog.Answer{Status: catalog.Missing, Supplied: result.Answer.Supplied}
	}
	answer := catalog.Answer{Status: catalog.Present, Successor: t.aliases.successor(q), Outputs: result.Answer.Outputs}
	if answer.Message = warningIn(result.Output[stage("set"):]); answer.Message != "" {
		answer.Status = catalog.Warns
	} else if answer.Successor != "" {
		answer.Status = catalog.Aliased
	}
	return answer
}

func argumentStatus(argument string, result nix.Result[reply]) catalog.Status {
	switch {
	case result.Answer.Exists:
		return catalog.Present
	case result.Err != nil && strings.Contains(result.Err.Error(), "unexpected argument '"+argument+"'"):
		return catalog.Missing
	}
	return catalog.Unknown
}

var (
	place   = regexp.MustCompile(`(?m)^at \S.*:\d+:\d+$`)
	warning = regexp.MustCompile(`^(?:trace: (?:evaluation )?|evaluation )warning: (.*)`)
)

// messageOf gives an error on one line, without its place in nixpkgs.
func messageOf(err error) string {
	return strings.Join(strings.Fields(place.ReplaceAllString(err.Error(), "")), " ")
}

// warningIn returns the first line of the first warning that Nix code printed, or "".
func warningIn(output []string) string {
	for _, line := range output {
		if match := warning.FindStringSubmatch(line); match != nil {
			return strings.TrimSpace(match[1])
		}
	}
	return ""
}
