package engine

import (
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules"
)

// workspace is what the workers of one job share.
type workspace struct {
	*Job
	workers int
	// named tells the job's files from those that are only read.
	named func() map[string]bool

	mu      sync.Mutex
	sources map[string]string
	indexes map[string]*index
}

func newWorkspace(job *Job) *workspace {
	return &workspace{
		Job: job, workers: workersFor(job),
		sources: make(map[string]string, len(job.Files)), indexes: map[string]*index{},
		named: sync.OnceValue(func() map[string]bool {
			named := make(map[string]bool, len(job.Files))
			for _, path := range job.Files {
				named[path] = true
			}
			return named
		}),
	}
}

// source returns a file's text as the job first saw it.
func (ws *workspace) source(path string) (string, error) {
	if text, ok := ws.Unsaved[path]; ok {
		return text, nil
	}
	ws.mu.Lock()
	text, ok := ws.sources[path]
	ws.mu.Unlock()
	if ok {
		return text, nil
	}
	text, err := readFile(path)
	if err != nil {
		return "", err
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if first, ok := ws.sources[path]; ok {
		return first, nil
	}
	ws.sources[path] = text
	return text, nil
}

// worker is one goroutine's view of the workspace. It is the rules' Project.
type worker struct {
	*workspace
	checker *rules.Checker
	// current is the file being checked, which decides the project.
	current string
	// projectOf caches the project of current.
	projectOf struct {
		path string
		Project
	}
	// opened holds the trees that outlive a file's turn; nil stands for a file that does not parse.
	opened map[string]*rewrite.File
	// changed holds texts that fixes have made.
	changed map[string]string
	// refused holds the files in which a fix has failed.
	refused map[string]bool
	// A fix reads one tree while it makes the next, so two parsers take turns.
	parsers [2]nixparse.Parser
	turn    int
}

func newWorker(ws *workspace) *worker {
	w := &worker{workspace: ws, opened: map[string]*rewrite.File{}}
	w.checker = rules.NewChecker(projectView{w})
	return w
}

// largeSource is the size from which a tree's memory is given back, not kept for the next file.
const largeSource = 128 << 10

// parserFor returns a parser whose last tree is no longer needed.
func (w *worker) parserFor(source string) *nixparse.Parser {
	if len(source) > largeSource {
		return new(nixparse.Parser)
	}
	w.turn = 1 - w.turn
	return &w.parsers[w.turn]
}

func (w *worker) project() Project {
	if w.projectOf.path != w.current {
		w.projectOf.path, w.projectOf.Project = w.current, w.Project(w.current)
	}
	return w.projectOf.Project
}

func (w *worker) open(path string) *rewrite.File {
	file, ok := w.opened[path]
	if ok {
		return file
	}
	text, ok := w.changed[path]
	if !ok {
		// What cannot be read is empty, and does not parse.
		text, _ = w.source(path)
	}
	if tree, err := nixparse.Parse(text); err == nil {
		file = rewrite.NewFile(path, tree)
	}
	w.opened[path] = file
	return file
}

type projectView struct{ *worker }

func (v projectView) Open(path string) *rewrite.File { return v.open(path) }
func (v projectView) Nixpkgs() string                { return v.project().Nixpkgs }
func (v projectView) Display(path string) string     { return v.Job.Display(path) }

func (v projectView) Referrers(path string) []string {
	return v.indexOf(v.project()).referrers(path)
}

func (v projectView) Mentioning(word string) []string {
	paths := v.indexOf(v.project()).mentioning(word)
	for path, text := range v.changed {
		if at, found := slices.BinarySearch(paths, path); !found && strings.Contains(text, word) {
			paths = slices.Insert(slices.Clip(paths), at, path)
		}
	}
	return paths
}

func (v projectView) Locked(path string, rule *rules.Rule) string {
	switch {
	case v.refused[path]:
		return "a fix failed in that file"
	case v.named()[path]:
	case v.Excluded != nil && v.Excluded(path):
		return "that file is excluded by the configuration"
	default:
		return "that file lies outside the named paths; name it too"
	}
	if !slices.Contains(v.Settings(path).Rules, rule) {
		return "the rule is turned off for that file"
	}
	if file := v.open(path); file != nil && !v.IncludeGenerated && isGenerated(file) {
		return "that file is generated; pass --include-generated"
	}
	return ""
}
