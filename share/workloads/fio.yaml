summary: small random reads and writes of one file, in the scratch space
needs: {fio: fio}
params:
  engine:
    default: [sync, libaio, io_uring]
    choices: [sync, libaio, io_uring]
    help: sync, libaio or io_uring
  cache: {default: [cached, direct], choices: [cached, direct], help: cached or direct}
  rw: {default: [randread, randwrite], choices: [randread, randwrite], help: randread or randwrite}
  block: {default: 4096, least: 512, most: 1048576, help: "of one operation, in bytes"}
  depth: {default: 8, least: 1, most: 4096, help: "operations in flight; sync has one"}
  megabytes: {default: 16, least: 1, help: of the file}
  milliseconds: {default: 500, least: 10, help: of one trial}
setup: head -c {megabytes}M /dev/urandom >{dir}/data
# No trial meets another's dirty pages, and a cached one finds every page in memory.
prepare: |
  sync {dir}/data
  [ {cache} = direct ] || cat {dir}/data >/dev/null
client: |
  [ {cache} = direct ] && set -- --direct=1 || set -- --invalidate=0
  cd {dir} && exec fio --name=ktoll --filename=data --ioengine={engine} --rw={rw} --bs={block} \
    --iodepth={depth} --time_based --runtime={milliseconds}ms --eta=never --output-format=normal,json "$@"
read: fio
unit: operation
count: 'issued rwts: total=(\d+),(\d+),'
budget: 4m

# A guest's disk answers when the host gets to it, so a count of direct I/O would not repeat.
counted:
  params:
    cache: cached
    megabytes: 4
    operations: {default: 20000, least: 10, help: "of one trial, under --accel icount"}
  units: "{operations}"
  sized-by: operations
  client: |
    [ {cache} = direct ] && set -- --direct=1 || set -- --invalidate=0
    cd {dir} && exec fio --name=ktoll --filename=data --ioengine={engine} --rw={rw} --bs={block} \
      --iodepth={depth} --io_size=$(({operations} * {block})) --eta=never --thread \
      --clocksource=clock_gettime --gtod_reduce=1 --disk_util=0 "$@"
