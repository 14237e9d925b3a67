package nix

import (
	"regexp"
	"slices"
	"strings"
)

var (
	colorCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// sourceLine matches the excerpt that Nix prints under a place.
	sourceLine = regexp.MustCompile(`^\s*\d*\|`)
	ourPlace   = regexp.MustCompile(`^\s*at (.*/nix/(runner|driver-\w+)\.nix|«string»|«stdin»):\d+:\d+:?$`)
)

func stripColor(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colorCode.ReplaceAllString(text, "")
}

// errorText picks the error out of what Nix printed: its message and place, without the warnings
// before it, the call stack or the source excerpt.
func errorText(output []string) string {
	start := 0
	for i, line := range output {
		if strings.HasPrefix(line, "error:") {
			start = i
		}
	}
	lines := output[start:]
	// Later versions open with a bare "error:" and the stack, and give the message last.
	if len(lines) > 0 && strings.TrimSpace(lines[0]) == "error:" {
		opensMessage := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "error:") }
		lines = lines[1+max(0, slices.IndexFunc(lines[1:], opensMessage)):]
	}
	var kept []string
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || sourceLine.MatchString(line) || ourPlace.MatchString(line) || strings.Contains(line, "use '--show-trace'") {
			continue
		}
		if strings.HasPrefix(line, "at ") {
			line = strings.TrimSuffix(line, ":")
		}
		kept = append(kept, line)
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.Join(kept, "\n"), "error:"))
}
