# The part of nixpkgs' lib that the cases, and the code that fixes write, call.
era:
let
  inherit (builtins) isAttrs isFunction isList;

  lists = rec {
    inherit (builtins) all any concatLists concatMap elem filter foldl' head length map;
    optional = condition: x: if condition then [ x ] else [ ];
    optionals = condition: xs: if condition then xs else [ ];
    singleton = x: [ x ];
    flatten = x: if isList x then concatMap flatten x else [ x ];
    last = xs: builtins.elemAt xs (length xs - 1);
    unique = foldl' (seen: x: seen ++ optional (!elem x seen) x) [ ];
  };

  attrsets = rec {
    inherit (builtins) attrNames attrValues listToAttrs mapAttrs;
    optionalAttrs = condition: attrs: if condition then attrs else { };
    genAttrs = names: f: listToAttrs (map (name: { inherit name; value = f name; }) names);
    mapAttrsToList = f: attrs: attrValues (mapAttrs f attrs);
    filterAttrs = keep: attrs: removeAttrs attrs (lists.filter (n: !keep n attrs.${n}) (attrNames attrs));
    isDerivation = x: x.type or null == "derivation";
    recurseIntoAttrs = attrs: attrs // { recurseForDerivations = true; };

    # A getter leaves alone a package whose output is chosen already.
    getFirstOutput =
      wanted: package:
      let
        present = lists.filter (output: package ? ${output}) (wanted ++ [ "out" ]);
      in
      if package.outputSpecified or false || present == [ ] then package else package.${lists.head present};
    getOutput = output: getFirstOutput [ output ];
    getBin = getOutput "bin";
    getDev = getOutput "dev";
    getLib = getOutput "lib";
    getInclude = getFirstOutput [ "include" "dev" ];
    getStatic = getFirstOutput [ "static" "lib" ];
  };

  strings = rec {
    inherit (builtins) concatStringsSep replaceStrings stringLength substring;
    optionalString = condition: text: if condition then text else "";
    concatStrings = concatStringsSep "";
    concatMapStringsSep = separator: f: xs: concatStringsSep separator (map f xs);
    stringAsChars = f: text: concatStrings (builtins.genList (i: f (substring i 1 text)) (stringLength text));
    hasPrefix = prefix: text: substring 0 (stringLength prefix) text == prefix;
    hasInfix = part: text: replaceStrings [ part ] [ "" ] text != text;
    hasSuffix = suffix: text: hasInfix "${suffix}\n" "${text}\n";
    versionOlder = a: b: builtins.compareVersions a b < 0;
    versionAtLeast = a: b: !versionOlder a b;
    getVersion = package: package.version;
    cmakeFeature = name: value: "-D${name}:STRING=${value}";
    makeSearchPath = folder: roots: concatMapStringsSep ":" (root: "${root}/${folder}") (lists.filter (x: x != null) roots);
    makeSearchPathOutput = output: folder: roots: makeSearchPath folder (map (attrsets.getOutput output) roots);
    makeLibraryPath = makeSearchPathOutput "lib" "lib";
    makeBinPath = makeSearchPathOutput "bin" "bin";
    makeIncludePath = makeSearchPathOutput "dev" "include";
  };

  versions = rec {
    major = version: builtins.elemAt (builtins.splitVersion version) 0;
    minor = version: builtins.elemAt (builtins.splitVersion version) 1;
    majorMinor = version: "${major version}.${minor version}";
  };

  customisation = rec {
    fix = f: let self = f self; in self;
    extends = overlay: f: final: let prev = f final; in prev // overlay final prev;

    makeOverridable =
      f: args:
      let
        result = f args;
        override = change: makeOverridable f (args // (if isFunction change then change args else change));
      in
      if isAttrs result then
        result // { inherit override; }
      else if isFunction result then
        { inherit override; __functor = _: result; }
      else
        result;

    callPackageWith =
      scope: source: args:
      let
        f = if isFunction source then source else import source;
      in
      makeOverridable f (builtins.intersectAttrs (builtins.functionArgs f) scope // args);

    callPackagesWith =
      scope: source: args:
      let
        called = callPackageWith scope source args;
        member = name: value: value // { override = change: (called.override change).${name}; };
      in
      builtins.mapAttrs member (removeAttrs called [ "override" ]);

    packagesFromDirectoryRecursive =
      { callPackage, directory }:
      let
        member = entry: type: {
          name = builtins.replaceStrings [ ".nix" ] [ "" ] entry;
          value =
            if type != "directory" then
              callPackage (directory + "/${entry}") { }
            else if builtins.pathExists (directory + "/${entry}/package.nix") then
              callPackage (directory + "/${entry}/package.nix") { }
            else
              packagesFromDirectoryRecursive { inherit callPackage; directory = directory + "/${entry}"; };
        };
      in
      builtins.listToAttrs (attrsets.mapAttrsToList member (builtins.readDir directory));

    makeScope =
      newScope: f:
      fix (
        self:
        {
          newScope = extra: newScope (self // extra);
          callPackage = newScope self;
          overrideScope = overlay: makeScope newScope (extends overlay f);
        }
        // f self
      );
  };

  labels = names: attrsets.genAttrs names (name: name);
in
lists
// attrsets
// strings
// customisation
// {
  inherit lists attrsets strings versions;
  inherit (era) warn;
  id = x: x;
  mkIf = attrsets.optionalAttrs;
  getExe' = package: program: "${attrsets.getBin package}/bin/${program}";
  fakeSha256 = strings.concatStrings (builtins.genList (_: "0") 64);
  licenses = labels [ "asl20" "bsd3" "mit" "unfree" ];
  # Any handle that a case names must be listed; the last five are those of the samples.
  maintainers = labels [ "nobody" "abbradar" "basvandijk" "cdepillabout" "jyp" "yorickvp" ];
  platforms = rec {
    linux = [ "x86_64-linux" ];
    darwin = [ "aarch64-darwin" ];
    unix = linux ++ darwin;
  };
}
