# The Python interpreters and their package sets. A name whose removal has no known date lasts until 26.11, where it is known to be gone.
{
  era,
  lib,
  pkgs,
}:
let
  package = pname: pkgs.stdenv.mkDerivation { inherit pname; version = "1"; };
  packages = names: lib.genAttrs names package;

  # It takes these arguments and no others.
  framework =
    pname:
    lib.makeOverridable (
      {
        cudaPackages ? pkgs.cudaPackages,
        cudaSupport ? false,
      }:
      pkgs.stdenv.mkDerivation {
        inherit pname;
        version = "1";
        cuda = lib.optionalString cudaSupport cudaPackages.cudaMajorMinorVersion;
      }
    ) { };

  formatOf =
    attrs:
    if attrs.pyproject or null == true then
      "pyproject"
    else
      attrs.format or (if era.since "25.11" then throw "a Python package needs format or pyproject" else "setuptools");

  builderFor =
    version:
    { stdenv }:
    recipe:
    let
      attrsFor = final: if builtins.isFunction recipe then recipe final else recipe;
      own = era.during { warns = "26.05"; throws = "26.11"; } (builtins.intersectAttrs { stdenv = null; } (lib.fix attrsFor));
    in
    (own.stdenv or stdenv).mkDerivation (
      final:
      let
        attrs = attrsFor final;
      in
      removeAttrs attrs [ "disabled" "pyproject" "stdenv" ]
      // {
        format = if attrs.disabled or false then throw "not supported for Python ${version}" else formatOf attrs;
      }
    );

  members =
    version: self:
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
      "tensorflow-estimator-bin"
      "termcolor"
      "triton"
      "wheel"
      "wrapt"
    ]
    // {
      python = pkgs.${nameOf version};
      buildPythonPackage =
        let
          builder = pkgs.callPackage (builderFor version) { };
        in
        if era.legacy || era.since "25.11" then builder else recipe: builder recipe;
      torch = framework "torch";
      torchWithCuda = self.torch.override { cudaSupport = true; };
      buildPythonApplication = self.buildPythonPackage;
      tensorflow-bin =
        if lib.versionOlder version (if era.since "25.11" then "3.14" else "3.13") then
          framework "tensorflow-bin"
        else
          throw "TensorFlow has no wheel for Python ${version}";
      tensorflow = self.tensorflow-bin;
      isPy3k = true;
      pythonOlder = lib.versionOlder version;
      pythonAtLeast = lib.versionAtLeast version;
    }
    // era.during { throws = "25.11"; } {
      Keras = self.keras;
      openai-triton = self.triton;
      pytorch = self.torch;
      pytorchWithCuda = self.torchWithCuda;
      tensorflow-bin_2 = self.tensorflow-bin;
      tensorflow-build_2 = self.tensorflow-build;
      tensorflow-estimator = self.tensorflow-estimator-bin;
      tensorflow-estimator_2 = self.tensorflow-estimator-bin;
      tensorflow-tensorboard = self.tensorboard;
      tensorflow-tensorboard_2 = self.tensorboard;
    }
    // era.during { gone = "26.11"; } (
      packages [ "backports_weakref" "keras-applications" "keras-preprocessing" "tensorflow-build" ]
      // {
        isPy27 = false;
        isPy38 = false;
      }
    )
    // era.during { gone = "25.05"; } (packages [ "jaxlibWithCuda" ])
    // era.legacyOnly { tensorflow_2 = self.tensorflow; };

  nameOf = version: "python" + lib.replaceStrings [ "." ] [ "" ] version;
  namesFor =
    version:
    let
      set = pkgs."${nameOf version}Packages";
      python = package "python" // {
        pythonVersion = version;
        interpreter = "${python}/bin/python";
        sitePackages = "lib/python${version}/site-packages";
        pkgs = set;
        withPackages = pick: pkgs.buildEnv { name = "python-env"; paths = pick set; };
      };
    in
    {
      ${nameOf version} = python;
      "${nameOf version}Packages" = lib.makeScope pkgs.newScope (members version);
    };
in
builtins.foldl' (names: version: names // namesFor version) {
  python3 = pkgs.${nameOf era.python};
  python3Packages = pkgs.python3.pkgs;
} era.pythons
