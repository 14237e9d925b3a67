# Answers a job (see job.go) with the derivation or the members that it names.
{
  entry,
  args,
  note,
}:

let
  inherit (builtins)
    attrNames
    currentSystem
    elemAt
    foldl'
    functionArgs
    intersectAttrs
    isAttrs
    isFunction
    isList
    ;

  isPackage = value: isAttrs value && value ? drvPath;
  isNixpkgs = value: isAttrs value && value ? callPackage && value ? stdenv && value ? path && value ? config;
  isOverlay = value: isFunction value && !takesSet value && isFunction (value { });
  indexes = list: builtins.genList toString (builtins.length list);

  # Only a function's XML shows whether it takes a set, and `...`.
  shows = pattern: function: builtins.length (builtins.split pattern (builtins.toXML function)) > 1;
  unwrap = value: if isAttrs value && value ? __functor && !isPackage value then unwrap (value.__functor value) else value;
  takesSet = value: isFunction (unwrap value) && shows "<attrspat" (unwrap value);
  takes = value: name: takesSet value && functionArgs (unwrap value) ? ${name};
  # With `{ ... }@all` it can use any argument, and with `{ ... }` only ignore it.
  takesAny = value: takesSet value && shows "ellipsis=\"1\" name=" (unwrap value);

  # Calls a function as nix-instantiate does.
  autoCall =
    given: value:
    if takesSet value then
      unwrap value (if takesAny value then given else intersectAttrs (functionArgs (unwrap value)) given)
    else
      unwrap value;

  # An entry point, called as the user said, and with CUDA off and on. A way that it has no switch for, or
  # that the user's arguments settle, is null.
  ways =
    defaults: path:
    let
      loaded = import (/. + path);
      given = (if takesSet loaded then intersectAttrs (functionArgs (unwrap loaded)) defaults else { }) // args;
      call = given: {
        inherit given loaded;
        value = autoCall given loaded;
      };
      plain = call given;
      config = given.config or { };
      switched =
        cudaSupport:
        if takes loaded "cudaSupport" then
          (if args ? cudaSupport then null else call (given // { inherit cudaSupport; }))
        else if !isAttrs config || config ? cudaSupport then
          null
        else if !takes loaded "config" && !(takesAny loaded && isNixpkgs plain.value) then
          null
        else if isNixpkgs plain.value && plain.value.config.cudaSupport or false == cudaSupport then
          null
        else
          call (given // { config = config // { inherit cudaSupport; }; });
    in
    {
      inherit plain;
      off = switched false;
      on = switched true;
    };
  wayOf = job: ways: if !job ? cudaSupport then ways.plain else if job.cudaSupport then ways.on else ways.off;

  files = map (ways { }) entry.files;
  nixpkgs = ways { config.allowUnfree = true; } entry.pkgs;

  # A step of a job gives `{ value }`, or else the job's answer.
  inapplicable.kind = "inapplicable";
  child =
    step: name:
    if !step ? value then
      step
    else if isList step.value && builtins.elem name (indexes step.value) then
      { value = elemAt step.value (builtins.fromJSON name); }
    else if isAttrs step.value && step.value ? ${name} then
      { value = step.value.${name}; }
    else
      { missing = name; };

  called =
    job:
    let
      recipe = /. + job.call;
      callFrom =
        { value, ... }:
        let
          isPython = takes (import recipe) "buildPythonPackage" && !value ? buildPythonPackage && value ? python3Packages;
        in
        (if isPython then value.python3Packages else value).callPackage recipe;
      way = wayOf job nixpkgs;
    in
    if !isFunction (unwrap (import recipe)) then
      (if job ? cudaSupport then inapplicable else { value = import recipe; })
    else if takes (import recipe) "cudaSupport" then
      (if job ? cudaSupport then { value = callFrom nixpkgs.plain { inherit (job) cudaSupport; }; } else inapplicable)
    else if way == null then
      inapplicable
    else if isOverlay (import recipe) then
      { value = way.value.extend (import recipe); }
    else
      { value = callFrom way { }; };

  flake =
    let
      loaded = builtins.getFlake entry.flake;
    in
    note loaded.sourceInfo.outPath loaded.outputs;
  # The places that `nix build` tries, in its order. `devShells` may be named without the system.
  flakeScope =
    path:
    let
      packages = flake.packages.${currentSystem} or { };
      legacy = flake.legacyPackages.${currentSystem} or { };
      shells = flake.devShells.${currentSystem} or (if flake ? devShell.${currentSystem} then { default = flake.devShell.${currentSystem}; } else { });
      name = builtins.head path;
    in
    if path == [ ] then
      (if packages != { } then packages else flake.defaultPackage.${currentSystem} or legacy)
    else if packages ? ${name} then
      packages
    else if legacy ? ${name} then
      legacy
    else if name == "devShells" && (path == [ name ] || shells ? ${elemAt path 1}) then
      { devShells = shells; }
    else
      flake;

  # Each step also holds the value before it was called, as `loaded`.
  inFile =
    way:
    foldl' (
      step: name:
      let
        next = child step name;
      in
      if next ? value then
        {
          loaded = next.value;
          value = autoCall way.given next.value;
        }
      else
        next
    ) way;

  target =
    job:
    let
      path = job.path or [ ];
      way = wayOf job (if entry ? pkgs then nixpkgs else elemAt files job.file);
    in
    if job ? call then
      called job
    else if entry ? flake then
      foldl' child { value = flakeScope path; } path
    else if way == null then
      inapplicable
    else
      inFile way path;

  # The names that the project gives to a nixpkgs that is not its own, if any. They stand for that set.
  ownNames =
    job: pkgs:
    let
      overridden = if pkgs.config ? packageOverrides then attrNames (pkgs.config.packageOverrides pkgs) else [ ];
      added = attrNames (removeAttrs pkgs (attrNames (pkgs.pkgs or pkgs)));
      python = if pythonNames pkgs == [ ] then [ ] else [ "python3Packages" ];
    in
    if isNixpkgs pkgs && (job ? call || !entry ? ownsNixpkgs) then
      namesIn (pkgs.overlays or [ ]) pkgs ++ overridden ++ added ++ python
    else
      [ ];
  pythonNames = pkgs: namesIn (pkgs.pythonPackagesExtensions or [ ]) pkgs.python3Packages;
  namesIn = overlays: set: builtins.concatMap (overlay: attrNames (overlay set set)) overlays;
  unique = names: attrNames (builtins.listToAttrs (map (name: { inherit name; value = null; }) names));

  # The members that stand for a value, or null if it is not entered. All of nixpkgs, with the sets in it, is
  # more than anybody waits for.
  membersOf =
    job: value:
    let
      top = (target job).value;
      own = ownNames job top;
      all = if isList value then indexes value else attrNames value;
      isSmall = isAttrs value && builtins.length all <= 500;
      isMarked = isAttrs value && value.recurseForDerivations or false == true && !isNixpkgs value;
    in
    if job ? shallow then
      (if !job ? members && isSmall then all else null)
    else if !job ? members then
      (if own != [ ] then unique own else if isAttrs value || isList value then all else null)
    else if own != [ ] && job.members == [ "python3Packages" ] && pythonNames top != [ ] then
      unique (pythonNames top)
    else if isMarked && (!isNixpkgs top || own != [ ] && isSmall) then
      all
    else
      null;

  answer =
    job:
    let
      step = foldl' child (target job) (job.members or [ ]);
      inherit (step) value;
      members = membersOf job value;
    in
    if !step ? value then
      step
    else if job ? inspect then
      {
        kind = "signature";
        takes = builtins.filter (name: takes step.loaded name || takesAny step.loaded) (attrNames args);
      }
    else if isPackage value then
      {
        kind = "package";
        drv = value.drvPath;
        output = value.outputName or "out";
      }
    else if members != null then
      {
        kind = "set";
        isNixpkgs = isNixpkgs value;
        inherit members;
      }
    else
      { kind = "other"; };
in
answer
