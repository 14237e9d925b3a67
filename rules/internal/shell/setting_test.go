package shell

import "testing"

func TestSettingAfter(t *testing.T) {
	const path = "LD_LIBRARY_PATH"
	for lead, want := range map[string]Setting{
		``:                                 {},
		`  # export LD_LIBRARY_PATH=`:      {IsComment: true},
		`export LD_LIBRARY_PATH=/a; echo `: {},
		`export LD_LIBRARY_PATH=`:          {Variable: path},
		`A=b LD_LIBRARY_PATH="/a b:`:       {Variable: path},
		`export LD_LIBRARY_PATH=$LD_LIBRARY_PATH":`:        {Variable: path, Appends: true},
		`echo "export LD_LIBRARY_PATH=`:                    {Variable: path},
		`addToSearchPath LD_LIBRARY_PATH `:                 {Variable: path, Appends: true},
		`wrapProgram $f --prefix LD_LIBRARY_PATH : "`:      {Variable: path, IsWrapped: true},
		`--set A b --suffix LD_LIBRARY_PATH ":" /a:`:       {Variable: path, IsWrapped: true, Appends: true},
		`--prefix LD_LIBRARY_PATH : /a --set B `:           {Variable: "B", IsWrapped: true},
		`export LDFLAGS="-L/lib -L`:                        {Variable: "LDFLAGS", Option: "-L"},
		`export LDFLAGS="-L `:                              {Variable: "LDFLAGS", Option: "-L"},
		`export LDFLAGS="-L/lib `:                          {Variable: "LDFLAGS"},
		`cc -Wl,-rpath,/a:`:                                {Option: "-rpath"},
		`cc -Wl,-rpath-link `:                              {Option: "-rpath-link"},
		`patchelf --set-rpath "$(patchelf --print "$f"):`:  {Option: "--set-rpath"},
		`patchelf --set-rpath $(patchelf --print $f):$out`: {Option: "--set-rpath"},
		`-DNVML_LIBRARY:FILEPATH=`:                         {Option: "-DNVML_LIBRARY"},
		`--with-nvml=`:                                     {Option: "--with-nvml"},
	} {
		got := SettingAfter(lead)
		if got.Value = ""; got != want {
			t.Errorf("after %s: got %+v, want %+v", lead, got, want)
		}
	}
}
