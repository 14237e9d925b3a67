package engine

import "testing"

func TestFilesThatWaitAreFixedAndCounted(t *testing.T) {
	const length = 4 * manyFiles
	for _, name := range []string{"chain-lib", "chain-cuda", "files-cuda-handed-twice"} {
		job := shapes[name].tree(length).job()
		found, fixed := 0, 0
		for _, report := range mustCheck(t, job).Reports {
			found += len(report.Findings)
		}
		plan := mustFix(t, job)
		for _, unit := range plan.Units {
			for _, change := range unit {
				for _, count := range change.Fixed {
					fixed += count
				}
			}
		}
		if found < length || fixed != found || len(plan.Left) > 0 || len(plan.Units) != 1 {
			t.Errorf("%s: %d findings, %d fixed in %d units, and %d files left", name, found, fixed, len(plan.Units), len(plan.Left))
		}
	}
}

func TestAnOwnPackageIsKnownAtTheEndOfALongChain(t *testing.T) {
	const length = 4 * manyFiles
	files := shapes["chain-cuda"].tree(length)
	files["default.nix"] = "{ runCommand }: import ./p0.nix { cudnn = runCommand \"cudnn\" { } \"\"; }\n"
	if result := mustCheck(t, files.job()); len(result.Reports) > 0 || len(result.Skipped) != length {
		t.Errorf("%d files have findings, and %d uses are skipped", len(result.Reports), len(result.Skipped))
	}
}
