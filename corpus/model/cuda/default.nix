# The top-level CUDA names: the versioned sets, and the older names that lead into them.
{
  era,
  lib,
  pkgs,
}:
let
  members = import ./set.nix { inherit era lib pkgs; };
  suffix = lib.replaceStrings [ "." ] [ "_" ];
  setFor = version: pkgs."cudaPackages_${suffix version}";
  forEach = versions: f: builtins.foldl' (names: version: names // f version) { } versions;

  # Nixpkgs reaches a set by major version too.
  majors = {
    "10" = "10.2";
    "11" = "11.8";
    "12" = if era.legacy then "12.4" else if era.since "26.05" then "12.9" else era.defaultCuda;
    "13" = if era.since "26.11" then "13.4" else if era.since "26.05" then "13.2" else "13.0";
  };
  fullVersion = version: majors.${version} or version;
  offered = era.cudaVersions ++ lib.filter (major: lib.elem majors.${major} era.cudaVersions) (lib.attrNames majors);

  sets = forEach offered (version: {
    "cudaPackages_${suffix version}" =
      if majors ? ${version} then
        setFor majors.${version}
      else if era.since "25.05" && lib.versionOlder version "12" then
        era.warn "CUDA ${version} is deprecated" (lib.makeScope pkgs.newScope (members version))
      else
        lib.makeScope pkgs.newScope (members version);
  });

  dropped = forEach [ "10" "10.2" "11" "11.8" "12.2" "12.4" ] (version: {
    "cudaPackages_${suffix version}" = throw "CUDA ${fullVersion version} has been removed";
  });

  versioned = forEach offered (version: {
    "cudatoolkit_${suffix version}" = (setFor version).cudatoolkit;
    "cudnn_cudatoolkit_${suffix version}" = (setFor version).cudnn;
    "nccl_cudatoolkit_${suffix version}" = (setFor version).nccl;
  });
in
dropped
// sets
// {
  cudaPackages = setFor era.defaultCuda;
  inherit (pkgs.cudaPackages) cudatoolkit;
}
// era.during { gone = "25.11"; } { cudatoolkit_11 = pkgs.cudaPackages_11.cudatoolkit; }
// era.legacyOnly (
  versioned
  // {
    inherit (pkgs.cudaPackages) cudnn cutensor nccl;
    cudatoolkit8 = pkgs.cudatoolkit_10_0;
  }
)
