# The Python package set. A name whose removal has no known date lasts until 26.11, where it is known to be gone.
{
  era,
  lib,
  pkgs,
}:
let
  package = pname: pkgs.stdenv.mkDerivation { inherit pname; version = "1"; };
  packages = names: lib.genAttrs names package;

  python = package "python" // {
    pythonVersion = era.python;
    interpreter = "${python}/bin/python";
    sitePackages = "lib/python${era.python}/site-packages";
    pkgs = pkgs.python3Packages;
  };

  formatOf =
    attrs:
    if attrs.pyproject or null == true then
      "pyproject"
    else
      attrs.format or (if era.since "25.11" then throw "a Python package needs format or pyproject" else "setuptools");

  buildPythonPackage =
    recipe:
    pkgs.stdenv.mkDerivation (
      final:
      let
        attrs = if builtins.isFunction recipe then recipe final else recipe;
      in
      removeAttrs attrs [ "disabled" "pyproject" ]
      // {
        format = if attrs.disabled or false then throw "not supported for Python ${era.python}" else formatOf attrs;
      }
    );

  members =
    self:
    packages [
      "absl-py"
      "astor"
      "gast"
      "google-pasta"
      "grpcio"
      "keras"
      "mock"
      "numpy"
      "opt-einsum"
      "protobuf"
      "scipy"
      "setuptools"
      "six"
      "tensorboard"
      "tensorflow-bin"
      "tensorflow-build"
      "tensorflow-estimator-bin"
      "termcolor"
      "wheel"
      "wrapt"
    ]
    // {
      inherit buildPythonPackage python;
      buildPythonApplication = buildPythonPackage;
      tensorflow = self.tensorflow-bin;
      isPy3k = true;
      pythonOlder = lib.versionOlder era.python;
      pythonAtLeast = lib.versionAtLeast era.python;
    }
    // era.during { throws = "25.11"; } {
      Keras = self.keras;
      tensorflow-bin_2 = self.tensorflow-bin;
      tensorflow-build_2 = self.tensorflow-build;
      tensorflow-estimator = self.tensorflow-estimator-bin;
      tensorflow-estimator_2 = self.tensorflow-estimator-bin;
      tensorflow-tensorboard = self.tensorboard;
      tensorflow-tensorboard_2 = self.tensorboard;
    }
    // era.during { gone = "26.11"; } (
      packages [ "backports_weakref" "keras-applications" "keras-preprocessing" ]
      // {
        isPy27 = false;
        isPy38 = false;
      }
    )
    // era.legacyOnly { tensorflow_2 = self.tensorflow; };
in
{
  python3 = python;
  python3Packages = lib.makeScope pkgs.newScope members;
}
