#!/bin/sh
# A stand-in for claude that starts in a few milliseconds. It acts on these lines of its prompt:
#   %say TAG                 puts TAG in its reply
#   %work SECONDS            takes that long
#   %call TAG MEMBER FLAG…   runs `lmctl chat`, and keeps the output in calls/
# Until the time in the file `reset`, it turns every message down with a usage limit.
# If lmctl dies, it works on for good, so only lmctl's own recovery can end it.
state=$HOME/stand_in
log() { echo "$$ $*" >>"$state/log"; }
trap '' PIPE
emit() { printf '%s\n' "$1" 2>/dev/null || while [ -d "$state" ]; do sleep 1; done; }

for word; do
  case $flag in
  --session-id) session=$word && : >"$state/sessions/$word" ;;
  --resume) session=$word ;;
  --append-system-prompt-file) role=$word ;;
  esac
  flag=$word
done
read -r _ _ member _ <"$role"
member=${member%,}
log start "$PPID" "$member" "$session"
[ -e "$state/sessions/$session" ] || { echo "No conversation found with session ID" >&2 && exit 1; }

# Each run leaves its mark before it looks for others', so of two at once at least one sees the
# other. The path of the role file is in one run's arguments alone, which rules out a reused pid.
for held in "$member" "$session"; do
  echo "$role" >"$state/held/$held@$$"
  for mark in "$state/held/$held@"*; do
    pid=${mark##*@}
    [ "$pid" != $$ ] && read -r theirs 2>/dev/null <"$mark" || continue
    case $(ps ww -o command= -p "$pid") in
    *"$theirs"*) log overlap "$held" "$pid" ;;
    *) rm -f "$mark" ;;
    esac
  done
done

emit '{"type":"system","subtype":"init","session_id":"'"$session"'"}'
if read -r reset 2>/dev/null <"$state/reset" && [ "$(date +%s)" -lt "$reset" ]; then
  emit '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'"$reset"'}}'
  emit '{"type":"result","is_error":true,"api_error_status":429,"result":"usage limit reached"}'
  exit 1
fi
while IFS= read -r line || [ -n "$line" ]; do
  # An indented line is part of what lmctl quotes from a stand-in's turns.
  case $line in ' '*) continue ;; esac
  read -r verb first rest <<END
$line
END
  case $verb in
  '[lmctl]') case $rest in *'(possible repeat'*) as=repeat ;; *) as= ;; esac ;;
  %say) tags="$tags $first" && log heard "$first" "${as:-new}" ;;
  %work) sleep "$first" ;;
  %call)
    tag=$first.$$
    lmctl chat --json $rest -- "%say $tag
!say $tag
%work 0.1
!sleep 0.1" </dev/null >"$state/calls/$tag" 2>/dev/null
    ;;
  esac
done
emit '{"type":"assistant","message":{"model":"claude-sonnet-5-6","content":[{"text":"done"}]}}'
log answered $tags
emit '{"type":"result","is_error":false,"result":"done:'"$tags"'","model_usage_since_last_result":{"m":{"costUSD":0.01}}}'
rm -f "$state/held/$member@$$" "$state/held/$session@$$"
