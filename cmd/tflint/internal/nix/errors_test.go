package nix

import (
	"strings"
	"testing"
)

func TestErrorText(t *testing.T) {
	for name, test := range map[string]struct{ output, want string }{
		"message first": {`warning: something
error: attribute 'z' missing

       at /p/a.nix:2:46:

            1| let
            2|   c = {}.z;
             |       ^
(use '--show-trace' to show detailed location information)`, "attribute 'z' missing\nat /p/a.nix:2:46"},
		"stack first": {`error:
       … while calling the 'trace' builtin
         at /t/nix/runner.nix:17:19:
           17|   tell = message: builtins.trace

       (stack trace truncated; use '--show-trace' to show the full, detailed trace)

       error: undefined variable 'lib'
       at /p/a.nix:3:1:
            3| lib
             | ^`, "undefined variable 'lib'\nat /p/a.nix:3:1"},
		"crash":   {"terminate called after throwing an instance of 'std::bad_alloc'", "terminate called after throwing an instance of 'std::bad_alloc'"},
		"silence": {"", ""},
	} {
		if got := errorText(strings.Split(test.output, "\n")); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
