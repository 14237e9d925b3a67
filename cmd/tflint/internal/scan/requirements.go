package scan

import (
	"bytes"
	"regexp"
	"strings"

	"tflint/rules/catalog"
)

var (
	requirement       = regexp.MustCompile(`^\s*([A-Za-z][\w.-]*)\s*(?:\[([^\]]*)\])?`)
	quotedRequirement = regexp.MustCompile(`["']((?:nvidia[-_]|cuda[-_]toolkit)[^"'\n]*)`)
	nameSeparators    = strings.NewReplacer("_", "-", ".", "-")
)

// findInMetadata reads what a wheel or a source distribution requires. A blank line ends the fields.
func findInMetadata(s *source) {
	at := 0
	for line := range bytes.Lines(s.text) {
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			return
		}
		if text, ok := bytes.CutPrefix(line, []byte("Requires-Dist:")); ok {
			_, condition, _ := bytes.Cut(text, []byte(";"))
			s.tryRequirement(text, at, bytes.Contains(condition, []byte("extra")))
		}
		at += len(line)
	}
}

// findQuotedRequirements reads a project's own description. All are optional: a build from source need not take wheels.
func findQuotedRequirements(s *source) {
	for _, match := range quotedRequirement.FindAllSubmatchIndex(s.text, -1) {
		s.tryRequirement(s.text[match[2]:match[3]], match[0], true)
	}
}

func (s *source) tryRequirement(text []byte, at int, isOptional bool) {
	match := requirement.FindSubmatch(bytes.ToLower(text))
	if match == nil {
		return
	}
	name := nameSeparators.Replace(string(match[1]))
	s.tryMarked(catalog.ByRequirement, name, at, isOptional)
	for extra := range strings.SplitSeq(string(match[2]), ",") {
		s.tryMarked(catalog.ByRequirement, name+"["+strings.TrimSpace(extra)+"]", at, isOptional)
	}
}
