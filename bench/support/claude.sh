#!/bin/sh
# Stands in for claude, and answers at once with its prompt's last line. It starts no other
# program unless that line or a variable asks it to.
while [ $# -gt 0 ]; do
  case $1 in --resume | --session-id) session=$2 ;; esac
  shift
done
while read -r line || [ "$line" ]; do last=$line; done

echo '{"type":"system","subtype":"init","session_id":"'"$session"'","model":"claude-opus-5"}'
if [ "$STAND_IN_SECONDS" ]; then sleep "$STAND_IN_SECONDS"; fi
if [ "$STAND_IN_TAKES" ]; then mv "$STAND_IN_TAKES"/* .; fi
case $last in
  "%hold "*) echo "$LMCTL_TURN" >"${last#* }.reached" && read -r _ <"${last#* }.open" ;;
  "%print "*) cat "${last#* }" ;;
  "%lmctl "*) last=$(lmctl ${last#* }) ;;
esac
echo '{"type":"assistant","message":{"id":"last","model":"claude-opus-5","content":[{"type":"text","text":"re: '"$last"'"}],"usage":{"input_tokens":100,"output_tokens":10}}}
{"type":"result","is_error":false,"result":"re: '"$last"'","modelUsage":{"claude-opus-5":{"contextWindow":200000}},"model_usage_since_last_result":{"claude-opus-5":{"inputTokens":100,"outputTokens":10,"costUSD":0.01}}}'
