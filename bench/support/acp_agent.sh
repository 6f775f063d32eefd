#!/bin/sh
# An agent for the Agent Client Protocol that answers at once, and starts no other program.
while read -r line; do
  id=${line#*\"id\":}
  case $line in
    *'"method":"initialize"'*) result='{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}' ;;
    *'"method":"session/new"'*) result='{"sessionId":"only"}' ;;
    *'"method":"session/prompt"'*)
      text=${line#*\"text\":\"}
      echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"only","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"re: '"${text%%\"*}"'"}}}}'
      result='{"stopReason":"end_turn"}'
      ;;
    *'"id":'*) result='{}' ;;
    *) continue ;;
  esac
  echo '{"jsonrpc":"2.0","id":'"${id%%[,\}]*}"',"result":'"$result"'}'
done
