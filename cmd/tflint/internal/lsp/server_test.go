package lsp

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const (
	twoFindings = "{ lib, stdenv }:\r\n[ \"😀é\" stdenv.lib.id\r\n  stdenv.lib.const ]\r\n"
	callee      = "{ stdenv }: stdenv.lib.id\n"
	caller      = "{ lib, stdenv }: import ./callee.nix { inherit stdenv; }\n"
	fixedCallee = "{ stdenv, lib }: lib.id\n"
	fixedCaller = "{ lib, stdenv }: import ./callee.nix { inherit stdenv lib; }\n"
)

var inCallee = position{0, 14}

func TestDiagnosticsFollowTheBuffer(t *testing.T) {
	e := startEditor(t, project(t), "{}")
	got := e.open("unsaved.nix", twoFindings)
	if len(got) != 2 || got[0].Code != "stdenv-lib" || got[0].Severity != severityError || got[0].Range != (textRange{position{1, 8}, position{1, 18}}) {
		t.Errorf("on opening: %+v", got)
	}
	got = e.tell("didChange", "unsaved.nix", `{"textDocument": {"uri": $URI, "version": 2}, "contentChanges": [{"text": "[ 1"}]}`)
	if len(got) != 1 || got[0].Code != "syntax" {
		t.Errorf("while typing: %+v", got)
	}
	got = e.tell("didChange", "unsaved.nix", `{"textDocument": {"uri": $URI, "version": 3}, "contentChanges": [
		{"text": " ]", "range": {"start": {"line": 0, "character": 3}, "end": {"line": 0, "character": 3}}}]}`)
	if len(got) != 0 {
		t.Errorf("once mended: %+v", got)
	}
	e.open("closed.nix", twoFindings)
	if got := e.tell("didClose", "closed.nix", `{"textDocument": {"uri": $URI}}`); len(got) != 0 {
		t.Errorf("on closing: %+v", got)
	}
}

func TestConfigurationIsHeeded(t *testing.T) {
	e := startEditor(t, project(t), "{}")
	if got := e.open("excluded.nix", twoFindings); len(got) != 0 {
		t.Errorf("excluded: %+v", got)
	}
	if got := e.open("misconfigured.nix", twoFindings); len(got) != 1 || got[0].Message != "not checked: unknown key" {
		t.Errorf("misconfigured: %+v", got)
	}
}

func TestQuickFixMendsOneFindingAndFixAllEvery(t *testing.T) {
	dir := project(t)
	must(t, os.Symlink(".", dir+"/link"))
	e := startEditor(t, dir, "{}")
	const name = "link/new folder/a.nix"
	e.open(name, twoFindings)
	for only, count := range map[string]int{"quickfix": 1, "source": 2, "source.fixAll": 2} {
		got := apply(twoFindings, e.soleAction(name, position{1, 10}, only).Edit.Changes[e.uri(name)]...)
		if want := strings.Replace(twoFindings, "stdenv.lib", "lib", count); got != want {
			t.Errorf("%s gives %q, want %q", only, got, want)
		}
	}
	if got := append(e.actions(name, position{0, 0}, "quickfix"), e.actions(name, position{1, 10}, "refactor")...); len(got) != 0 {
		t.Errorf("unasked for: %+v", got)
	}
}

func TestQuickFixChangesTheCallerAsItIsInTheEditor(t *testing.T) {
	e := startEditor(t, project(t, "callee.nix", callee, "caller.nix", caller), `{"workspace": {"workspaceEdit": {"documentChanges": true}}}`)
	buffers := map[string]string{e.uri("callee.nix"): callee, e.uri("caller.nix"): "# unsaved\n" + caller}
	e.open("callee.nix", callee)
	e.open("caller.nix", buffers[e.uri("caller.nix")])
	action := e.soleAction("callee.nix", inCallee, "quickfix")
	for _, file := range action.Edit.DocumentChanges {
		if version := file.TextDocument.Version; version == nil || *version != 1 {
			t.Errorf("the edit to %s lacks its version", file.TextDocument.URI)
		}
		buffers[file.TextDocument.URI] = apply(buffers[file.TextDocument.URI], file.Edits...)
	}
	got := action.Title + "\n" + buffers[e.uri("callee.nix")] + buffers[e.uri("caller.nix")]
	want := "Fix stdenv-lib (also changes caller.nix)\n" + fixedCallee + "# unsaved\n" + fixedCaller
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := e.actions("callee.nix", inCallee, "source.fixAll"); len(got) != 0 {
		t.Errorf("fixAll must not reach into another file: %+v", got)
	}
}

func TestNoHalfFixWhenTheCallerIsExcluded(t *testing.T) {
	dir := project(t, "callee.nix", callee, "excluded.nix", caller)
	e := startEditor(t, dir, "{}")
	e.open("callee.nix", callee)
	if got := e.soleAction("callee.nix", inCallee, "quickfix"); got.Title != "Ignore stdenv-lib here" {
		t.Errorf("offered %+v", got)
	}
	e = startEditor(t, dir, `{"textDocument": {"codeAction": {"disabledSupport": true}}}`)
	e.open("callee.nix", callee)
	got := e.actions("callee.nix", inCallee, "quickfix")
	if len(got) != 2 || got[0].Edit != nil || !strings.Contains(got[0].Disabled.Reason, "excluded.nix") {
		t.Errorf("offered %+v", got)
	}
}

func TestIgnoreCommentStaysOutOfStrings(t *testing.T) {
	const head, tail = "{ stdenv }: {\r\n", "\ttext = ''\r\n ${stdenv.lib.version}\r\n'';\r\n}"
	e := startEditor(t, project(t, "callee.nix", head+tail, "excluded.nix", caller), "{}")
	e.open("callee.nix", head+tail)
	got := apply(head+tail, e.soleAction("callee.nix", position{2, 5}, "quickfix").Edit.Changes[e.uri("callee.nix")]...)
	if want := head + "\t# tflint-nix: ignore stdenv-lib\r\n" + tail; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	e.open("broken.nix", "[ 1")
	if got := e.actions("broken.nix", position{0, 3}, "quickfix"); len(got) != 0 {
		t.Errorf("offered %+v for a syntax error", got)
	}
}

// All input is there at once, and ends before the first answer is written.
func TestLifeCycle(t *testing.T) {
	const (
		initialize = `"id": 1, "method": "initialize", "params": {}`
		shutdown   = `"id": 2, "method": "shutdown"`
		hover      = `"id": 3, "method": "textDocument/hover"`
		exit       = `"method": "exit"`
	)
	for name, c := range map[string]struct {
		messages  []string
		out, fail string
	}{
		"orderly":        {messages: []string{initialize, shutdown, exit}, out: `"id":2,"result":null`},
		"input ends":     {messages: []string{initialize}, out: `"serverInfo":{"name":"tflint-nix","version":"1.2"}`},
		"too early":      {messages: []string{hover}, out: `"code":-32002`},
		"too late":       {messages: []string{initialize, shutdown, hover}, out: `"code":-32600`},
		"unknown method": {messages: []string{initialize, `"method": "$/unknown"`, hover}, out: `"code":-32601`},
		"bad request":    {messages: []string{initialize, `"id": 4, "method": "textDocument/codeAction", "params": [1]`}, out: `"code":-32602`},
		"bad notice":     {messages: []string{initialize, `"method": "textDocument/didOpen", "params": [1]`}, out: "window/logMessage"},
		"abrupt exit":    {messages: []string{initialize, exit}, fail: "exit before shutdown"},
		"not JSON":       {messages: []string{"oops"}, fail: "reading from the editor"},
	} {
		var in, out strings.Builder
		for _, message := range c.messages {
			body := `{"jsonrpc": "2.0", ` + message + `}`
			fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(body), body)
		}
		err := Serve(t.Context(), strings.NewReader(in.String()), &out, "1.2", jobFor)
		if !strings.Contains(out.String(), c.out) || (err != nil) != (c.fail != "") || !strings.Contains(fmt.Sprint(err), c.fail) {
			t.Errorf("%s: wrote %s and returned %v; want %s and %q", name, &out, err, c.out, c.fail)
		}
	}
}
