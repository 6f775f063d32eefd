#!/bin/sh
# machine.sh FOLDER [cgroups]
# Holds new namespaces until its input closes, as it does however the test ends. The kernel then
# ends all that runs in them, and this removes FOLDER. It prints the id of their first process.
folder=$1

# Containers get their cgroups below this process's own, so that its limits still hold for them.
groups=$([ -z "$2" ] || findmnt -rn -t cgroup,cgroup2 -o TARGET,FSTYPE,OPTIONS |
  while read -r top type options; do
    while IFS=: read -r _ controllers own; do
      case $type,$options,:$controllers in
      cgroup2,*: | cgroup,*,"${controllers:-none}",*) echo "$top:$top${own%/}/${folder##*/}" ;;
      esac
    done </proc/self/cgroup
  done)

: >"$folder/join"
for pair in $groups; do
  group=${pair#*:}
  mkdir "$group"
  for file in cpuset.cpus cpuset.mems; do
    [ ! -e "$group/$file" ] || cat "$group/../$file" >"$group/$file"
  done
  echo "echo 0 >$group/cgroup.procs" >>"$folder/join"
done

(
  set -e
  . "$folder/join"
  # shellcheck disable=SC2086
  exec unshare --net --mount --uts --ipc --cgroup --pid --fork --kill-child sh -ec '
    read -r pid _ </proc/self/stat
    mount -t proc proc /proc
    for pair; do mount --bind "${pair#*:}" "${pair%%:*}"; done
    for path in /run /var/lib /var/log /var/tmp /var/cache /opt /dev/shm; do
      mount -t tmpfs -o mode=755 tmpfs $path
    done
    chmod 1777 /var/tmp /dev/shm
    ip link set lo up
    echo "$pid"
    cat >/dev/null
    exit' sh $groups
)

for pair in $groups; do
  # A process that entered from outside takes a moment to leave its cgroup.
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    find "${pair#*:}" -depth -type d -exec rmdir {} + 2>/dev/null && break
    sleep 0.5
  done
done
rm -rf "$folder"
