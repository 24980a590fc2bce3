add_library(ferry_device STATIC
  CopyBetweenDevices.cpp
  Device.cpp
  Event.cpp
  ForeignQueue.cpp
  MemoryPool.cpp
  PageWatcher.cpp
  ParallelCopy.cpp
  PinCache.cpp
  Process.cpp
  Queue.cpp
  QueueSet.cpp
  StagingArea.cpp
  Transfers.cpp)
target_link_libraries(ferry_device PUBLIC ferry_plugin_loader)
