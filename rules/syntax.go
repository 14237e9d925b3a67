package rules

import "tflint/rules/catalog"

// Syntax is the rule under which a file that does not parse is reported. It is always on.
var Syntax = &Rule{
	Name:    "syntax",
	Summary: "A file that Nix cannot parse",
	Explanation: `Reports the first place where Nix's grammar refuses a file, an attribute that is
defined twice included. No other rule looks at such a file, and it is never rewritten.

An undefined variable is no finding. This rule cannot be turned off.`,
	Example: Example{
		Release: catalog.Newest,
		Before:  "{\n  pname = \"demo\"\n  version = \"1.0\";\n}\n",
		After:   "{\n  pname = \"demo\";\n  version = \"1.0\";\n}\n",
	},
}
