package nix

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// maxOutput bounds the lines kept of one job, which may trace without end. The error comes last.
const maxOutput = 2000

// request is the file that runner.nix reads. Names and paths reach Nix only through it.
type request[Job any] struct {
	// Token marks the runner's lines among whatever else the evaluation prints.
	Token  string `json:"token"`
	Driver string `json:"driver"`
	Entry  any    `json:"entry"`
	Jobs   []Job  `json:"jobs"`
}

// message is one line from the runner.
type message[Answer any] struct {
	Start  *int    `json:"start"`
	Answer *Answer `json:"answer"`
	Note   string  `json:"note"`
}

// process is one run of Nix over jobs, in their order. It reads Nix's standard error.
type process[Job fmt.Stringer, Answer any] struct {
	session *Session[Job, Answer]
	jobs    []Job
	results []Result[Answer]
	repl    bool

	done    int  // the number of jobs answered
	busy    bool // jobs[done] has started
	marker  string
	output  []string // what Nix printed since the last job started
	marks   map[string]bool
	partial []byte
}

// run answers at least one job, or returns an error.
func (p *process[Job, Answer]) run(ctx context.Context) error {
	token := rand.Text()
	p.marker = "trace: " + token + " "
	program, scratch := p.session.program, p.session.nix.config.Scratch
	driver, file := filepath.Join(scratch, "driver-"+token+".nix"), filepath.Join(scratch, token+".json")
	data, err := json.Marshal(request[Job]{Token: token, Driver: driver, Entry: program.Entry, Jobs: p.jobs})
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(driver, program.Driver, 0o600), os.WriteFile(file, data, 0o600)); err != nil {
		return err
	}
	defer os.Remove(file)

	cmd := p.command(ctx, file)
	exit := cmd.Run()
	p.line(string(p.partial))
	// A signal after other jobs may mean that they used up the memory. The next process finds out.
	killed := cmd.ProcessState != nil && !cmd.ProcessState.Exited() && p.done > 0
	if p.busy && !killed && ctx.Err() == nil {
		p.fail(exit)
	}
	if p.done == 0 {
		return failure(p.output, exit)
	}
	return nil
}

func (p *process[Job, Answer]) command(ctx context.Context, requestFile string) *exec.Cmd {
	n, program := p.session.nix, p.session.program
	var cmd *exec.Cmd
	if p.repl {
		cmd = n.command(ctx, n.nix, "repl")
		script := bytes.NewBufferString(":l " + runnerPath + "\n")
		for i := range p.jobs {
			fmt.Fprintf(script, "one %d\n", i)
		}
		cmd.Stdin = script
		// Keeps these lines out of the user's REPL history.
		cmd.Env = append(cmd.Env, "XDG_DATA_HOME="+filepath.Join(n.config.Scratch, "data"))
	} else {
		cmd = n.command(ctx, n.instantiate, "--eval", "--read-write-mode", runnerPath, "--attr", "all")
	}
	// With --verbose, Nix names each file that it evaluates.
	cmd.Args = append(cmd.Args, "--verbose", "--argstr", "tflintNixRequest", requestFile)
	cmd.Args = append(cmd.Args, program.Args...)
	cmd.Env = append(cmd.Env, program.Env...)
	cmd.Dir = program.Dir
	cmd.Stderr = p
	return cmd
}

// Write takes Nix's standard error.
func (p *process[Job, Answer]) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		p.partial = append(p.partial, line...)
		if text, whole := bytes.CutSuffix(p.partial, []byte("\n")); whole {
			p.line(string(text))
			p.partial = p.partial[:0]
		}
	}
	return len(data), nil
}

func (p *process[Job, Answer]) line(line string) {
	s := p.session
	line = stripColor(line)
	if file, ok := strings.CutPrefix(line, "evaluating file '"); ok {
		file = strings.TrimSuffix(file, "'")
		s.locked(func() { s.read[file] = true })
		return
	}
	if mark, ok := strings.CutPrefix(line, "trace: "+s.program.Mark); ok && s.program.Mark != "" && p.busy {
		p.marks[mark] = true
		return
	}
	var m message[Answer]
	if text, ok := strings.CutPrefix(line, p.marker); !ok || json.Unmarshal([]byte(text), &m) != nil {
		if len(p.output) == maxOutput {
			p.output = p.output[1:]
		}
		p.output = append(p.output, line)
		return
	}
	switch {
	case m.Start != nil:
		if p.busy {
			p.fail(nil)
		}
		p.busy, p.output, p.marks = *m.Start == p.done, nil, map[string]bool{}
	case m.Answer != nil && p.busy:
		p.answer(Result[Answer]{Answer: *m.Answer})
	case m.Note != "":
		s.locked(func() { s.note = m.Note })
	}
}

func (p *process[Job, Answer]) fail(exit error) {
	p.answer(Result[Answer]{Err: failure(p.output, exit)})
}

func (p *process[Job, Answer]) answer(result Result[Answer]) {
	result.Output, result.Marks = p.output, p.marks
	p.results[p.done] = result
	p.done++
	p.busy = false
	p.session.locked(p.session.answered)
}
