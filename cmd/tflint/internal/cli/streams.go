package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/term"

	"tflint/cmd/tflint/internal/report"
	"tflint/nixparse"
)

// maxStdin is past the limit for a file, so that the engine refuses a text that was cut here.
const maxStdin = nixparse.MaxSize + 1

// streams are the standard streams. The printers are made on first use, once --color is known.
type streams struct {
	color    *choice
	out, err *report.Printer
	// input is what has been read of stdin, and answered says that fix has printed its text.
	input    string
	answered bool
}

func (s *streams) stdout() *report.Printer {
	if s.out == nil {
		s.out = report.New(os.Stdout, s.screen(os.Stdout))
	}
	return s.out
}

func (s *streams) stderr() *report.Printer {
	if s.err == nil {
		s.err = report.New(os.Stderr, s.screen(os.Stderr))
	}
	return s.err
}

func (s *streams) screen(file *os.File) report.Screen {
	screen := report.Screen{Terminal: term.IsTerminal(int(file.Fd()))}
	if screen.Terminal {
		screen.Columns, _, _ = term.GetSize(int(file.Fd())) // zero stands for unknown
	}
	auto := screen.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	screen.Color = s.color.value == "always" || s.color.value == "auto" && auto
	return screen
}

// readerLeft flushes stdout and reports whether its reader has gone, as head does when it has
// enough. The run then ends quietly, with the code that it would have had.
func (s *streams) readerLeft() bool { return errors.Is(s.stdout().Flush(), syscall.EPIPE) }

func (s *streams) flushStdout() error { return outputError(s.stdout().Flush()) }

func outputError(err error) error {
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return fmt.Errorf("cannot write the output: %w", err)
}

func (s *streams) readStdin() error {
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(os.Stdin, maxStdin))
	s.input = text.String()
	if err != nil {
		return fmt.Errorf("cannot read the standard input: %w", err)
	}
	return nil
}

// echoStdin prints the input unchanged, so that an editor that filters a buffer through a
// failing fix gets the buffer back.
func (s *streams) echoStdin() {
	if s.answered {
		return
	}
	s.answered = true
	s.stdout().Source(s.input)
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return
	}
	chunk := make([]byte, 64<<10)
	for s.stdout().Flush() == nil {
		n, err := io.ReadFull(os.Stdin, chunk)
		s.stdout().Source(string(chunk[:n]))
		if err != nil {
			return
		}
	}
}
