// Package lsp is the language server: diagnostics, quick fixes and source.fixAll.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/sourcegraph/jsonrpc2"

	"tflint/cmd/tflint/internal/engine"
)

const serverName = "tflint-nix"

// Serve speaks the protocol until the client sends exit or closes in, or ctx ends.
//
// For each check, jobFor gives a fresh job on one file, which need not exist on disk. The job has
// no Files if that file is excluded. Its functions must answer for every file of the project.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string, jobFor func(path string) (*engine.Job, error)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	queue := newInbox(ctx, in, out)
	s := &server{
		conn:      jsonrpc2.NewConn(ctx, queue, queue, jsonrpc2.SetLogger(log.New(io.Discard, "", 0))),
		version:   version,
		jobFor:    jobFor,
		documents: map[string]*document{},
	}
	for {
		// Keystrokes that arrive during a check are all taken in before the next.
		if len(queue.messages) == 0 {
			if err := s.publishStale(ctx); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case m := <-queue.messages:
			if done, err := s.receive(ctx, m); done || err != nil {
				return err
			}
		}
	}
}

// server is used by one goroutine, which takes the messages in order.
type server struct {
	conn    *jsonrpc2.Conn
	version string
	jobFor  func(path string) (*engine.Job, error)

	initialized, shutDown bool
	client                clientCapabilities
	// documents are the open files, by URI.
	documents map[string]*document
}

func (s *server) receive(ctx context.Context, m message) (done bool, err error) {
	req := m.request
	switch {
	case errors.Is(m.err, io.EOF):
		return true, s.publishStale(ctx)
	case m.err != nil:
		return true, fmt.Errorf("reading from the editor: %w", m.err)
	case req.Method == "exit" && !s.shutDown:
		return true, errors.New("the editor sent exit before shutdown")
	case req.Method == "exit":
		return true, nil
	case req.Notif:
		return false, s.notified(ctx, req)
	}
	// The answer may refer to diagnostics, so the client gets those first.
	if err := s.publishStale(ctx); err != nil {
		return true, err
	}
	err = s.answer(ctx, req)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		err = s.conn.ReplyWithError(ctx, req.ID, refusal)
	}
	return false, err
}

// answer replies to a request, or returns the *jsonrpc2.Error to reply with.
func (s *server) answer(ctx context.Context, req *jsonrpc2.Request) error {
	switch {
	case s.shutDown:
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is shut down"}
	case req.Method == "initialize":
		params, err := decode[initializeParams](req)
		if err != nil {
			return err
		}
		s.initialized, s.client = true, params.Capabilities
		return s.conn.Reply(ctx, req.ID, initializeResult{json.RawMessage(serverCapabilities), serverInfo{serverName, s.version}})
	case !s.initialized:
		return &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize must come first"}
	case req.Method == "shutdown":
		s.shutDown = true
		return s.conn.Reply(ctx, req.ID, nil)
	case req.Method == "textDocument/codeAction":
		params, err := decode[codeActionParams](req)
		if err != nil {
			return err
		}
		return s.conn.Reply(ctx, req.ID, s.codeActions(ctx, params))
	}
	return &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: req.Method + " is not supported"}
}

func (s *server) notified(ctx context.Context, req *jsonrpc2.Request) error {
	if !s.initialized || s.shutDown {
		return nil
	}
	switch req.Method {
	case "textDocument/didOpen", "textDocument/didChange", "textDocument/didClose":
		params, err := decode[syncParams](req)
		if err != nil {
			return s.conn.Notify(ctx, "window/logMessage", logMessageParams{severityError, req.Method + ": " + err.Error()})
		}
		return s.sync(ctx, req.Method, params)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles", "workspace/didChangeConfiguration":
		// A caller, a pin or the configuration may be what changed.
		for _, doc := range s.documents {
			doc.stale = true
		}
	}
	return nil
}

func decode[T any](req *jsonrpc2.Request) (params T, err error) {
	if req.Params == nil {
		return params, nil
	}
	if err := json.Unmarshal(*req.Params, &params); err != nil {
		return params, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return params, nil
}
