# What one release offers, and the life cycle of a name.
{
  release,
  poisonCuda,
  fatalWarnings,
}:
let
  minors = major: map (minor: "${toString major}.${toString minor}");
  upTo = last: builtins.genList (n: n) (last + 1);
  pythonsFrom = first: last: minors 3 (builtins.filter (minor: minor >= first) (upTo last));
  cuda11 = minors 11 (upTo 8);
  recent12 = minors 12 [ 6 8 9 ];

  releases = {
    legacy = {
      layout = "single";
      cudaVersions = minors 10 (upTo 2) ++ cuda11 ++ minors 12 (upTo 5) ++ recent12 ++ minors 13 (upTo 4);
      defaultCuda = "11.8";
      cudnn = "8.9.7";
      pythons = pythonsFrom 7 15;
      python = "3.7";
    };
    "24.11" = {
      layout = "split";
      cudaVersions = minors 10 (upTo 2) ++ cuda11 ++ minors 12 (upTo 4);
      defaultCuda = "12.4";
      cudnn = "9.3.0";
      pythons = pythonsFrom 9 14;
      python = "3.12";
    };
    "25.05" = {
      layout = "split";
      cudaVersions = cuda11 ++ minors 12 (upTo 6 ++ [ 8 ]);
      defaultCuda = "12.8";
      cudnn = "9.8.0";
      pythons = pythonsFrom 10 14;
      python = "3.12";
    };
    "25.11" = {
      layout = "include";
      cudaVersions = recent12 ++ [ "13.0" ];
      defaultCuda = "12.8";
      cudnn = "9.13.0";
      pythons = pythonsFrom 10 15;
      python = "3.13";
    };
    "26.05" = {
      layout = "include";
      cudaVersions = recent12 ++ minors 13 (upTo 2);
      defaultCuda = "12.9";
      cudnn = "9.22.0";
      pythons = pythonsFrom 11 15;
      python = "3.13";
    };
    "26.11" = {
      layout = "include";
      cudaVersions = recent12 ++ minors 13 (upTo 4);
      defaultCuda = "13.4";
      cudnn = "9.27.0";
      pythons = pythonsFrom 11 15;
      python = "3.14";
    };
  };
in
releases.${release} or (throw "the model has no release ${release}")
// rec {
  inherit release;
  legacy = release == "legacy";
  since = first: !legacy && builtins.compareVersions release first >= 0;

  warn =
    message: value:
    if fatalWarnings then
      throw "evaluation warning: ${message}"
    else
      builtins.trace "evaluation warning: ${message}" value;

  cudaPackage = name: value: if poisonCuda then throw "the CUDA package ${name} was forced" else value;

  # `during { added, warns, throws, gone } attrs` gives attrs as this release has them.
  # Each key is optional and names the first release of that stage.
  during =
    stages: attrs:
    let
      reached = stage: stages ? ${stage} && since stages.${stage};
      notYet = !legacy && stages ? added && !reached "added";
      age =
        name: value:
        if reached "throws" then
          throw "${name} has been removed"
        else if reached "warns" then
          warn "${name} is deprecated" value
        else
          value;
    in
    if notYet || reached "gone" then { } else builtins.mapAttrs age attrs;

  legacyOnly = during { gone = "24.11"; };
}
