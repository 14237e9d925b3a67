package catalog

import "testing"

func TestTakesFollowsTheRecipeOfTheRelease(t *testing.T) {
	for _, c := range []struct {
		release        Release
		name, argument string
		takes, known   bool
	}{
		{2111, "tensorflow", "cudatoolkit", false, false},
		{2205, "tensorflow", "cudatoolkit", false, true},
		{2405, "tensorflow", "xlaSupport", false, false},
		{2411, "tensorflow", "xlaSupport", false, true},
		{2411, "jaxlib", "cudaSupport", true, true},
		{2505, "jaxlib", "cudaSupport", false, true},
		{2605, "pytorch", "cudaPackages", true, true},
		{2605, "numpy", "cudatoolkit", false, false},
	} {
		if takes, known := BuiltIn(c.release).Takes(Python, c.name, c.argument); takes != c.takes || known != c.known {
			t.Errorf("%v: takes is %t and known %t", c, takes, known)
		}
	}
}

func TestHostCompilerRowsLeaveNoGap(t *testing.T) {
	for i, row := range hostCompilerRows[1:] {
		if before := hostCompilerRows[i]; before.cuda.Until != row.cuda.From || before.gcc >= row.gcc {
			t.Errorf("%v does not follow %v", row, before)
		}
	}
}
