#!/bin/sh
# A stand-in for claude that runs a test's shell scripts in its folder. The line `%script NAME` in a
# prompt ties the session to $HOME/scripts/NAME, where turn-1.sh is the first turn and review-1.sh
# the first review. What a script prints is the reply. With no script left it changes nothing, and
# as a reviewer it approves. A command that a script writes to $DENIED counts as a denied call,
# and a number that it writes to $COST is the turn's cost in dollars.
scripts=$HOME/scripts
for word; do
  case $flag in
  --session-id | --resume) session=$word ;;
  --model) model=$word ;;
  --append-system-prompt-file) role=$word ;;
  esac
  flag=$word
done
prompt=$(cat)
read -r _ _ member _ <"$role"
case $member in
Reviewer*) kind=review reply="VERDICT: approve" ;;
*) kind=turn reply=Done. ;;
esac

case $prompt in
*"%script "*) name=${prompt#*%script } && echo "${name%%[!a-z0-9-]*}" >"$scripts/$session" ;;
esac
echo '{"type":"system","subtype":"init","session_id":"'"$session"'"}'
if read -r name 2>/dev/null <"$scripts/$session"; then
  number=1
  while [ -e "$scripts/$name/$kind-$number.prompt" ]; do number=$((number + 1)); done
  step=$scripts/$name/$kind-$number
  printf '%s\n' "$prompt" >"$step.prompt"
  cat "$role" >"$step.role"
  [ $kind = review ] || pwd >"$scripts/$name/folder"
  if [ -e "$step.sh" ]; then
    said=$(DENIED=$step.denied COST=$step.cost sh -e "$step.sh" 2>"$step.stderr")
    case $? in
    0) reply=${said:-$reply} ;;
    99) echo "Segmentation fault" >&2 && exit 139 ;;
    *) echo "$name $kind $number: $(cat "$step.stderr")" >>"$scripts/errors" ;;
    esac
  fi
fi

text=$(printf '%s\n' "$reply" | sed -e 's/[\\"]/\\&/g' -e '$!s/$/\\n/' | tr -d '\000-\037')
if read -r command 2>/dev/null <"$step.denied"; then
  call='{"type":"tool_use","id":"1","name":"Bash","input":{"command":"'"$command"'"}}'
  echo '{"type":"assistant","message":{"content":['"$call"']}}'
  echo '{"type":"system","subtype":"permission_denied","tool_use_id":"1"}'
fi
if read -r cost 2>/dev/null <"$step.cost"; then
  echo '{"type":"assistant","message":{"model":"'"$model"'","content":[]}}'
  usage=',"model_usage_since_last_result":{"'"$model"'":{"costUSD":'"$cost"'}}'
fi
printf '{"type":"result","is_error":false,"result":"%s"%s}\n' "$text" "$usage"
