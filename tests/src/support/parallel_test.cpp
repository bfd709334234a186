#include "support/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

namespace kibble {
namespace {

class ThreadPoolOf : public ::testing::TestWithParam<int> {
 protected:
  void SetUp() override { set_thread_count(GetParam()); }
  void TearDown() override { set_thread_count(0); }

  /// This spins, because GCC 12's std::latch can hang on Windows.
  void wait_for_all_threads() {
    ++arrived_;
    while (arrived_ < GetParam()) std::this_thread::yield();
  }

 private:
  std::atomic<int> arrived_ = 0;
};

TEST_P(ThreadPoolOf, UsesExactlyThatManyThreadsEvenForNestedCalls) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::vector<int> calls(40 * 5);
  parallel_for(40, [&](std::size_t outer) {
    wait_for_all_threads();
    parallel_for(5, [&](std::size_t inner) {
      const std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
      ++calls[outer * 5 + inner];
    });
  });
  EXPECT_EQ(threads.size(), GetParam());
  EXPECT_EQ(calls, std::vector(calls.size(), 1));
}

TEST_P(ThreadPoolOf, RethrowsAFailureAndWorksAfterIt) {
  EXPECT_THROW(parallel_for(50,
                            [](std::size_t i) {
                              if (i == 7) throw std::range_error("seven");
                            }),
               std::range_error);
  std::atomic<std::size_t> total = 0;
  parallel_for(5, [&](std::size_t i) { total += i; });
  EXPECT_EQ(total, 10);
}

TEST_P(ThreadPoolOf, RethrowsTheFailureOfTheLowestTask) {
  const auto fail = [&](std::size_t i) {
    wait_for_all_threads();
    if (i > 0) throw std::domain_error("a later task");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // so that the others fail sooner
    throw std::range_error("the lowest task");
  };
  EXPECT_THROW(parallel_for(GetParam(), fail), std::range_error);
}

TEST_P(ThreadPoolOf, TellsTheOtherWorkersOfAFailure) {
  std::atomic<int> started = 0;
  const auto work = [&](const std::atomic<bool>& cancelled) {
    if (++started == GetParam()) throw std::range_error("last");
    while (!cancelled) std::this_thread::yield();
  };
  EXPECT_THROW(parallel_workers(100, work), std::range_error);
  EXPECT_EQ(started, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Threads, ThreadPoolOf, ::testing::Values(4, 1, 2));

}  // namespace
}  // namespace kibble
