summary: the scheduler, with groups of 40 tasks that pass messages
needs: {hackbench: rt-tests}
params:
  ipc: {default: [pipe, socket], choices: [pipe, socket], help: pipe or socket}
  mode: {default: [process, threads], choices: [process, threads], help: process or threads}
  groups: {default: 2, least: 1, most: 1000, help: of 20 senders and 20 receivers}
  loops: {default: 300, least: 10, help: messages from each sender to each receiver}
  size: {default: 100, least: 1, most: 1048576, help: "of a message, in bytes"}
client: |
  [ {ipc} = socket ] || set -- --pipe
  exec hackbench "$@" --{mode} --groups {groups} --loops {loops} --datasize {size}
read: hackbench
unit: message
units: "{groups} * {loops} * 400"
budget: 2m

# Where a tick falls decides who is preempted, and moves the count by half. Not so in real time.
counted:
  needs: {chrt: util-linux}
  params: {groups: 1, loops: 100}
  sized-by: loops
  client: |
    [ {ipc} = socket ] || set -- --pipe
    exec chrt --fifo 1 hackbench "$@" --{mode} --groups {groups} --loops {loops} --datasize {size}
