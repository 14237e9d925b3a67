package drv

import "testing"

func TestWithoutDynamicInputs(t *testing.T) {
	const (
		outputs = `[("out","","","")],`
		rest    = `,[],"none","none",[],[("x","(],[")])`
	)
	got, err := withoutDynamicInputs([]byte(`DrvWithVersion("xp-dyn-drv",` + outputs +
		`[("/s/a.drv",(["out"],[("out",([],[("out",["dev","lib"])]))])),("/s/b.drv",["out"])]` + rest))
	want := `Derive(` + outputs + `[("/s/a.drv",["out","out^out^dev","out^out^lib"]),("/s/b.drv",["out"])]` + rest
	if string(got) != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}
