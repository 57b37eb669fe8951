# Turns `ctest --show-only=json-v1` into the lines of a bundle's tests.sh. Takes $build and $root,
# the folders that move with the bundle.

def property($name): (.properties // [])[] | select(.name == $name) | .value;

# The test as a command line, with its environment.
def words: [property("ENVIRONMENT")[]] + .command;

def replace($old; $new): split($old) | join($new);

# A word for the shell. The build folder goes first, since it is usually inside the root.
def relocate:
  @sh | replace($build; "'\"$build\"'") | replace($root; "'\"$root\"'") | ltrimstr("''");

# CTest gives the program's path on this machine, which may not be its path on another.
def by_name_if_installed:
  if startswith($build) or startswith($root) then . else split("/") | last end;

def foreign_paths:
  [.command[1:][] | select(test("^/(usr|opt|bin)/"))
   | select(startswith($build) or startswith($root) | not)];

def reason_to_leave_out:
  if any(words[]; startswith("LD_LIBRARY_PATH=")) then
    "it runs on a simulated driver or a chosen toolkit, not on a GPU"
  elif any(property("FIXTURES_REQUIRED", "FIXTURES_SETUP")[]; . == "installed") then
    "it needs a compiler and the build folder"
  elif foreign_paths != [] then
    "it needs \(foreign_paths[0]) of the machine that built the bundle"
  else
    null
  end;

.tests[]
| if reason_to_leave_out then
    @sh "leave_out \(.name) \(reason_to_leave_out)"
  else
    .command[0] |= by_name_if_installed
    | ["add_test", .name, (property("TIMEOUT") // 0 | tostring)]
      + ([property("WORKING_DIRECTORY")] + words | map(relocate))
    | join(" ")
  end
