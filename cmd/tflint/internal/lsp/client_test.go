package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/walk"
	"tflint/rules"
	"tflint/rules/catalog"
)

// jobFor excludes the files named excluded.nix, and fails on those named misconfigured.nix.
func jobFor(path string) (*engine.Job, error) {
	if filepath.Base(path) == "misconfigured.nix" {
		return nil, errors.New("unknown key")
	}
	walker := walk.New()
	job := &engine.Job{
		Settings: func(string) engine.Settings {
			return engine.Settings{Target: rules.Target{Release: catalog.Newest}, Rules: rules.All()}
		},
		Project:  func(file string) engine.Project { return walker.Project(file, []string{path}) },
		Excluded: func(file string) bool { return filepath.Base(file) == "excluded.nix" },
		Display:  filepath.Base,
	}
	if !job.Excluded(path) {
		job.Files = []string{path}
	}
	return job, nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project makes a folder, with a name that a URI has to escape, from pairs of a name and a text.
func project(t *testing.T, files ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir = filepath.Join(dir, "é #1")
	must(t, os.Mkdir(dir, 0o755))
	for i := 0; i < len(files); i += 2 {
		must(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o644))
	}
	return dir
}

// editor is a client of a server in this process. It writes its messages as JSON,
// so that they do not depend on the server's types.
type editor struct {
	t         *testing.T
	dir       string
	conn      *jsonrpc2.Conn
	published chan publishDiagnosticsParams
}

func startEditor(t *testing.T, dir, capabilities string) *editor {
	t.Helper()
	near, far := net.Pipe()
	served := make(chan error)
	ctx := context.WithoutCancel(t.Context())
	go func() { served <- Serve(ctx, far, far, "test", jobFor) }()
	e := &editor{t: t, dir: dir, published: make(chan publishDiagnosticsParams, 100)}
	e.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(near, jsonrpc2.VSCodeObjectCodec{}), e)
	must(t, e.conn.Call(ctx, "initialize", json.RawMessage(`{"capabilities": `+capabilities+`}`), nil))
	t.Cleanup(func() {
		must(t, errors.Join(e.conn.Call(ctx, "shutdown", nil, nil), e.conn.Notify(ctx, "exit", nil), <-served, e.conn.Close()))
	})
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if params, err := decode[publishDiagnosticsParams](req); err == nil && req.Method == "textDocument/publishDiagnostics" {
		e.published <- params
	}
}

func (e *editor) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: filepath.Join(e.dir, name)}).String()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// tell sends a notification about a file, and waits for the diagnostics that follow.
func (e *editor) tell(method, name, params string) []diagnostic {
	e.t.Helper()
	params = strings.ReplaceAll(params, "$URI", quote(e.uri(name)))
	must(e.t, e.conn.Notify(e.t.Context(), "textDocument/"+method, json.RawMessage(params)))
	select {
	case published := <-e.published:
		if published.URI != e.uri(name) || published.Diagnostics == nil {
			e.t.Fatalf("published %+v, want a list for %s", published, name)
		}
		return published.Diagnostics
	case <-time.After(time.Minute):
		e.t.Fatal("no diagnostics came")
		return nil
	}
}

func (e *editor) open(name, text string) []diagnostic {
	e.t.Helper()
	return e.tell("didOpen", name, `{"textDocument": {"uri": $URI, "version": 1, "text": `+quote(text)+`}}`)
}

func (e *editor) actions(name string, at position, only string) (actions []codeAction) {
	e.t.Helper()
	cursor, _ := json.Marshal(textRange{at, at})
	params := `{"textDocument": {"uri": ` + quote(e.uri(name)) + `}, "range": ` + string(cursor) + `, "context": {"only": ["` + only + `"]}}`
	must(e.t, e.conn.Call(e.t.Context(), "textDocument/codeAction", json.RawMessage(params), &actions))
	return actions
}

func (e *editor) soleAction(name string, at position, only string) codeAction {
	e.t.Helper()
	actions := e.actions(name, at, only)
	if len(actions) != 1 {
		e.t.Fatalf("actions are %+v, want one", actions)
	}
	return actions[0]
}
