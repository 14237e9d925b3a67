package catalog

import "strings"

// arrivals gives the Since of names that share a row with older ones. The releases are bounded by the
// trees of 2020, 2023 and 2024, and no finding rests on them: a name that is yet to come draws none.
var arrivals = func() map[Successor]Release {
	since := map[Successor]Release{}
	for _, row := range []struct {
		scope   Scope
		release Release
		names   string
	}{
		{TopLevel, 2009, "buildFHSUserEnvBubblewrap buildFHSUserEnvChroot"},
		{TopLevel, 2105, "bazel_4 cutensor gcc11 gcc11Stdenv python310 python310Full python310Packages"},
		{TopLevel, 2205, "bazel_5 gcc12 gcc12Stdenv python311Full"},
		{TopLevel, 2305, "abseil-cpp_202301 bazel_6 gcc13 gcc13Stdenv"},
		{TopLevel, 2311, "python312Full python313Full"},
		{TopLevel, 2411, "python314Full"},
		{Python, 2009, "pytorch-bin"},
		{Python, 2105, "isPy310"},
		{Python, 2211, "functorch"},
		{Python, 2305, "openai-triton openai-triton-bin"},
		{Python, 2311, "libclang openai-triton-cuda openai-triton-no-cuda"},
	} {
		for name := range strings.FieldsSeq(row.names) {
			since[to(row.scope, name)] = row.release
		}
	}
	return since
}()
