# Answers a job (see job.go) with the derivation or the members that it names.
{
  entry,
  args,
  note,
}:

let
  inherit (builtins)
    currentSystem
    elemAt
    functionArgs
    isAttrs
    isFunction
    isList
    ;

  isPackage = value: isAttrs value && value ? drvPath;

  # Calls a function as nix-instantiate does. Only its XML shows whether it takes a set, and `...`.
  autoCallWith =
    defaults: value:
    let
      shows = pattern: builtins.length (builtins.split pattern (builtins.toXML value)) > 1;
      taken = builtins.intersectAttrs (functionArgs value);
    in
    if isAttrs value && value ? __functor && !isPackage value then
      autoCallWith defaults (value.__functor value)
    else if isFunction value && shows "<attrspat" then
      value (taken defaults // (if shows "ellipsis=\"1\"" then args else taken args))
    else
      value;
  autoCall = autoCallWith { };

  child = value: name: if isList value then elemAt value (builtins.fromJSON name) else value.${name};

  file = autoCall (import (/. + entry.file));

  pkgs = autoCallWith { config.allowUnfree = true; } (import (/. + entry.pkgs));
  recipe = job: import (/. + job.call);
  takes = job: name: isFunction (recipe job) && functionArgs (recipe job) ? ${name};
  called =
    job:
    let
      isPython = takes job "buildPythonPackage" && !pkgs ? buildPythonPackage && pkgs ? python3Packages;
      scope = if isPython then pkgs.python3Packages else pkgs;
    in
    scope.callPackage (/. + job.call) (if job ? cudaSupport then { inherit (job) cudaSupport; } else { });

  flake =
    let
      loaded = builtins.getFlake entry.flake;
    in
    note loaded.sourceInfo.outPath loaded.outputs;
  # The places that `nix build` tries, in its order.
  flakeScope =
    path:
    let
      packages = flake.packages.${currentSystem} or { };
      legacy = flake.legacyPackages.${currentSystem} or { };
      name = builtins.head path;
    in
    if path == [ ] then
      (if packages != { } then packages else flake.defaultPackage.${currentSystem} or legacy)
    else if packages ? ${name} then
      packages
    else if legacy ? ${name} then
      legacy
    else
      flake;

  target =
    job:
    let
      path = job.path or [ ];
    in
    if job ? call then
      called job
    else if entry ? flake then
      builtins.foldl' child (flakeScope path) path
    else
      builtins.foldl' (value: name: autoCall (child value name)) file path;

  answer =
    job:
    let
      value = if job ? member then child (target job) job.member else target job;
    in
    if job ? call && takes job "cudaSupport" != job ? cudaSupport then
      { kind = "inapplicable"; }
    else if isPackage value then
      {
        kind = "package";
        drv = value.drvPath;
        output = value.outputName or "out";
      }
    else if job ? member || !(isAttrs value || isList value) then
      { kind = "other"; }
    else
      {
        kind = "set";
        members =
          if isList value then builtins.genList toString (builtins.length value) else builtins.attrNames value;
      };
in
answer
