package catalog

import (
	"slices"
	"testing"
)

func TestGeneralNamesAreNoCUDANames(t *testing.T) {
	for _, row := range slices.Concat(generalRows, pythonRows, flagsRows) {
		if isCUDA := IsWithCUDA(row.Name) || row.Name == "cudaPackages"; IsCUDAName(row.Name) != isCUDA {
			t.Errorf("IsCUDAName(%s) is not %t", row.Name, isCUDA)
		}
	}
}

func TestNamesOfInterestPassTheQuickTest(t *testing.T) {
	for _, name := range slices.Concat(wheelNames, withCUDA, []string{CapabilitiesSetting}) {
		if !IsOfInterest(name) {
			t.Errorf("%s is of no interest", name)
		}
	}
}

func TestInterpretersGoWithTheirOffer(t *testing.T) {
	for _, release := range Releases() {
		facts := BuiltIn(release)
		for _, python := range everyPython {
			if python.Compare(facts.Python.Newest()) > 0 {
				continue
			}
			isGone := python.Compare(facts.Python.Oldest()) < 0
			if name := python.Interpreter(); facts.Has(TopLevel, name) == isGone || facts.Has(TopLevel, name+"Packages") == isGone {
				t.Errorf("%s or its set on %v: want gone to be %t", name, release, isGone)
			}
		}
	}
}
