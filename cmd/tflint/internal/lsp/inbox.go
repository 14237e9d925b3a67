package lsp

import (
	"context"
	"io"

	"github.com/sourcegraph/jsonrpc2"
)

// inbox is both the stream and the handler of a connection. It queues the client's messages and
// then the end of the input, which would otherwise close the connection with answers still due.
type inbox struct {
	jsonrpc2.ObjectStream
	messages chan message
	done     <-chan struct{}
}

// message is a request or notification, or else why no more will come.
type message struct {
	request *jsonrpc2.Request
	err     error
}

func newInbox(ctx context.Context, in io.Reader, out io.Writer) *inbox {
	streams := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out}
	return &inbox{
		ObjectStream: jsonrpc2.NewBufferedStream(streams, jsonrpc2.VSCodeObjectCodec{}),
		messages:     make(chan message, 256),
		done:         ctx.Done(),
	}
}

// Handle implements jsonrpc2.Handler.
func (b *inbox) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	b.put(message{request: req})
}

// ReadObject implements jsonrpc2.ObjectStream.
func (b *inbox) ReadObject(v any) error {
	err := b.ObjectStream.ReadObject(v)
	if err != nil {
		b.put(message{err: err})
		<-b.done
	}
	return err
}

func (b *inbox) put(m message) {
	select {
	case b.messages <- m:
	case <-b.done:
	}
}
