// Package report prints findings, diffs, summaries and the rules' own text. Whatever comes from a
// file or a path passes through it on its way to a terminal, and is made harmless there.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"
)

// Screen describes where a Printer's text ends up.
type Screen struct {
	Terminal bool
	Color    bool
	// Columns is the terminal's width, or zero.
	Columns int
}

// Printer writes to one stream, through a buffer. A write error is kept for Flush.
type Printer struct {
	out    *bufio.Writer
	screen Screen
	width  int
}

// New returns a Printer for w.
func New(w io.Writer, screen Screen) *Printer {
	const narrowest, usual, widest = 40, 80, 120
	width := usual
	if screen.Columns > 0 {
		width = min(max(screen.Columns, narrowest), widest)
	}
	return &Printer{out: bufio.NewWriterSize(w, 64<<10), screen: screen, width: width}
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.out.Flush() }

// Error prints an error, or each of several that were joined.
func (p *Printer) Error(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			p.Error(err)
		}
		return
	}
	if !p.screen.Terminal {
		p.line(p.paint(red, "tflint:"), " ", Safe(err.Error()))
		return
	}
	p.wrap(red, "tflint: ", "  ", err.Error())
}

// Say prints a sentence or two.
func (p *Printer) Say(format string, args ...any) { p.wrap(nil, "", "", fmt.Sprintf(format, args...)) }

// Indented prints text some columns in, and goes on two columns further in.
func (p *Printer) Indented(indent int, text string) {
	p.wrap(nil, strings.Repeat(" ", indent), strings.Repeat(" ", indent+2), text)
}

// Tone picks the colour of a label.
type Tone uint8

// The tones.
const (
	Good Tone = iota
	Notable
	Bad
	// Unrelated is for a fault that the run did not cause.
	Unrelated
)

var toneStyles = [...]*color.Color{Good: green, Notable: yellow, Bad: red, Unrelated: magenta}

// Labelled prints a label in colour and then text, on one line however long.
func (p *Printer) Labelled(tone Tone, label, text string) {
	p.line(p.paint(toneStyles[tone], label), " ", Safe(text))
}

// Progress redraws a line of progress on a terminal; an empty text clears it.
func (p *Printer) Progress(text string) {
	if p.screen.Terminal {
		p.write("\r\x1b[K", text)
		_ = p.out.Flush() // Flush returns the error again at the end
	}
}

var (
	bold    = style(color.Bold)
	red     = style(color.FgRed, color.Bold)
	yellow  = style(color.FgYellow, color.Bold)
	green   = style(color.FgGreen, color.Bold)
	magenta = style(color.FgMagenta, color.Bold)
	blue    = style(color.FgBlue)
	cyan    = style(color.FgCyan)
	added   = style(color.FgGreen)
	gone    = style(color.FgRed)
)

// style turns colour on for good, since the library asks only about stdout and paint decides.
func style(attributes ...color.Attribute) *color.Color {
	c := color.New(attributes...)
	c.EnableColor()
	return c
}

func (p *Printer) paint(c *color.Color, text string) string {
	if !p.screen.Color || c == nil {
		return text
	}
	return c.Sprint(text)
}

func (p *Printer) write(parts ...string) {
	for _, part := range parts {
		_, _ = p.out.WriteString(part) // kept for Flush
	}
}

func (p *Printer) line(parts ...string) {
	p.write(parts...)
	p.write("\n")
}

// wrap prints a label and then text, which goes on in further lines after the indent.
func (p *Printer) wrap(labelStyle *color.Color, label, indent, text string) {
	p.write(p.paint(labelStyle, label))
	used, separator := len(label), ""
	for rest := Safe(text); rest != ""; {
		var word string
		word, rest = cutWord(rest, p.width-len(indent))
		width := columns(word)
		if separator != "" && used+1+width > p.width {
			p.write("\n", indent)
			used, separator = len(indent), ""
		}
		p.write(separator, word)
		used += len(separator) + width
		separator = " "
	}
	p.write("\n")
}

// cutWord cuts text at the first space where a line may break. What a reader would copy stays
// whole if it fits the room: code in backquotes, and a flag with its value.
func cutWord(text string, room int) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	end := len(word)
	switch {
	case strings.Count(word, "`")%2 == 1:
		end += strings.IndexByte(text[end:], '`') + 1
	case strings.HasPrefix(word, "--") && rest != "":
		end++
	default:
		return word, rest
	}
	tail, after, _ := strings.Cut(text[end:], " ")
	if end+len(tail) > room {
		return word, rest
	}
	return text[:end+len(tail)], after
}

// columns is the width of safe text on a terminal.
func columns(text string) int {
	if isPlain(text) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

// Count gives "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
