package nix

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// maxOutput bounds the lines kept of one job, which may trace without end. The error comes last.
const maxOutput = 2000

// process is one run of Nix over jobs, in their order. It reads Nix's standard error.
type process struct {
	session *Session
	jobs    []Job
	answers []Answer
	repl    bool

	done    int  // the number of jobs answered
	busy    bool // jobs[done] has started
	marker  string
	output  []string // what Nix printed since the last job started
	partial []byte
}

// run answers at least one job, or returns an error.
func (p *process) run(ctx context.Context) error {
	token := rand.Text()
	p.marker = "trace: " + token + " "
	data, err := json.Marshal(request{Entry: p.session.entry, Token: token, Jobs: p.jobs})
	if err != nil {
		return err
	}
	file := filepath.Join(p.session.nix.config.Scratch, token+".json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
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

func (p *process) command(ctx context.Context, requestFile string) *exec.Cmd {
	n, entry := p.session.nix, p.session.entry
	var cmd *exec.Cmd
	if p.repl {
		cmd = n.command(ctx, n.nix, "repl")
		script := bytes.NewBufferString(":l " + driverPath + "\n")
		for i := range p.jobs {
			fmt.Fprintf(script, "one %d\n", i)
		}
		cmd.Stdin = script
		// Keeps these lines out of the user's REPL history.
		cmd.Env = append(cmd.Env, "XDG_DATA_HOME="+filepath.Join(n.config.Scratch, "data"))
	} else {
		cmd = n.command(ctx, n.instantiate, "--eval", "--read-write-mode", driverPath, "--attr", "all")
	}
	// With --verbose, Nix names each file that it evaluates.
	cmd.Args = append(cmd.Args, "--verbose", "--argstr", "tflintNixRequest", requestFile)
	cmd.Args = append(cmd.Args, entry.Args...)
	cmd.Env = append(cmd.Env, entry.Env...)
	cmd.Dir = entry.Dir
	cmd.Stderr = p
	return cmd
}

// Write takes Nix's standard error.
func (p *process) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		p.partial = append(p.partial, line...)
		if text, whole := bytes.CutSuffix(p.partial, []byte("\n")); whole {
			p.line(string(text))
			p.partial = p.partial[:0]
		}
	}
	return len(data), nil
}

func (p *process) line(line string) {
	s := p.session
	line = stripColor(line)
	if file, ok := strings.CutPrefix(line, "evaluating file '"); ok {
		file = strings.TrimSuffix(file, "'")
		s.locked(func() { s.read[file] = true })
		return
	}
	var m message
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
		p.busy, p.output = *m.Start == p.done, nil
	case m.Answer != nil && p.busy:
		p.answer(*m.Answer)
	case m.Source != "":
		s.locked(func() { s.source = m.Source })
	}
}

func (p *process) fail(exit error) {
	p.answer(Answer{Kind: Failed, Error: failure(p.output, exit).Error()})
}

func (p *process) answer(answer Answer) {
	p.answers[p.done] = answer
	p.done++
	p.busy = false
	p.session.locked(p.session.answered)
}
