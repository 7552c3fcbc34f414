// Rank 0 and its followers, as threads with no devices.
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "core/errors.hpp"
#include "parallel/bytes.hpp"
#include "parallel/mpi_world.hpp"
#include "parallel/partners.hpp"
#include "parallel/shares.hpp"
#include "parallel/thread_messenger.hpp"
#include "parallel/worker.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace tucana::test {
namespace {

using Data = std::vector<std::byte>;

class Job {
 public:
  Job(const std::vector<int>& node_heads, const std::function<void(Worker&, int)>& work, double patience = 60)
      : messengers_(thread_messengers(static_cast<int>(node_heads.size()))),
        partners(*messengers_[0], patience) {
    for (const auto& messenger : messengers_) messenger->node_heads = node_heads;
    for (int rank = 1; rank < partners.ranks(); ++rank) {
      threads_.emplace_back([this, rank, work] {
        Worker follower(*messengers_[rank], fmt::format("rank {}", rank), [&] { return signalled == rank; });
        follower.serve([&] { work(follower, rank); });
      });
    }
  }

 private:
  std::vector<std::unique_ptr<Messenger>> messengers_;

 public:
  Partners partners;
  std::atomic<int> signalled = 0;

 private:
  std::vector<std::jthread> threads_;
};

TEST(Shares, CoverEveryTargetOnceInProportionToSpeed) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> speeds(1 + random() % 70);
    for (double& speed : speeds) speed = std::uniform_real_distribution(1e9, 1e10)(random);
    const double total = std::reduce(speeds.begin(), speeds.end());
    const int targets = static_cast<int>(random() % (trial % 2 == 0 ? 50 : 200'000));
    int next = 0;
    for (std::size_t k = 0; const Portion portion : portions(speeds)) {
      const Share share(portion, targets);
      ASSERT_EQ(share.first, next);
      ASSERT_NEAR(share.count, targets * speeds[k++] / total, 1.001);
      next += share.count;
    }
    ASSERT_EQ(next, targets);
  }
}

TEST(Shares, AreOnlyForPassesThatGain) {
  const PassCosts costs{.seconds_per_target = 1e-6, .bytes_per_target = 1000, .bytes_per_pass = 5e7};
  EXPECT_EQ(least_targets_to_share(costs, {0, 1}), INT_MAX);
  EXPECT_GT(least_targets_to_share(costs, {0, 0.5}), least_targets_to_share(costs, {0, 0.125}));
  // Its sum takes at least as long as the sources do to cross a fast network.
  EXPECT_GT(least_targets_to_share(costs, {0, 0.125}) * costs.seconds_per_target, 5e7 / 25e9);
  EXPECT_EQ(least_targets_to_share({.seconds_per_target = 1e-8, .bytes_per_target = 1000}, {0, 0.5}),
            INT_MAX);
}

TEST(Notes, KeepWordsOfAnyBytes) {
  const std::vector<std::string> words{"", std::string("a\0b", 3), "two\nlines", ""};
  EXPECT_EQ(unpack_words(pack_words(words)), words);
}

TEST(Partners, ReachEveryRankOfEveryMachine) {
  Data data(2'500'001);
  std::mt19937 random(2);
  for (std::byte& byte : data) byte = static_cast<std::byte>(random());
  // One machine; a rank on each; ranks in blocks; ranks dealt round.
  for (const std::vector<int>& heads :
       {std::vector{0, 0, 0}, {0, 1, 2, 3}, {0, 0, 2, 2, 2, 5}, {0, 1, 2, 0, 1, 2, 0}}) {
    Job job(heads, [&](Worker& follower, int /*rank*/) {
      Data copy(from_bytes<std::size_t>(follower.await_order()));
      follower.receive_broadcast(copy);
      follower.reply(std::vector{std::span<const std::byte>(copy)});
    });
    const Traffic& traffic = job.partners.begin_work("echo");
    std::vector<Data> echoes(heads.size() - 1, Data(data.size()));
    for (int rank = 1; rank < std::ssize(heads); ++rank) {
      job.partners.order(rank, to_bytes(data.size()));
      job.partners.receive(rank, echoes[rank - 1]);
    }
    job.partners.broadcast(data);
    job.partners.await_transfers();
    job.partners.end_work();
    EXPECT_EQ(std::ranges::count(echoes, data), echoes.size());
    EXPECT_EQ(traffic.bytes, echoes.size() * (sizeof(std::size_t) + 2 * data.size()));
    EXPECT_EQ(traffic.messages, echoes.size() * (1 + 3 + 1));
    EXPECT_TRUE(job.partners.dismiss());
  }
}

TEST(Partners, HearOfAFailureInTheMidstOfWork) {
  Job job({0, 1, 2, 3}, [](Worker& follower, int rank) {
    follower.await_order();
    if (rank == 2) throw Error("the device is out of memory");
    Data copy(100);
    follower.receive_broadcast(copy);
    follower.reply(std::vector{std::span<const std::byte>(copy)});
  });
  Data data(100), echo(100);
  job.partners.begin_work("echo");
  for (int rank = 1; rank < 4; ++rank) job.partners.order(rank, "");
  job.partners.broadcast(data);
  job.partners.receive(3, echo);
  EXPECT_ERROR(Error, job.partners.await_transfers(), "rank 2: the device is out of memory");
  EXPECT_FALSE(job.partners.dismiss());
}

TEST(Partners, DoNotWaitForEverOnASilentRank) {
  Job job(
      {0, 0}, [](Worker& /*follower*/, int /*rank*/) {}, 0.02);
  EXPECT_ERROR(Error, job.partners.answers(), "has not answered");
  EXPECT_FALSE(job.partners.dismiss());
}

TEST(Partners, PassOnASignal) {
  Job job({0, 0, 0}, [](Worker& follower, int /*rank*/) {
    for (;;) follower.answer(follower.await_order());
  });
  const auto round_trip = [&] {
    for (const int rank : {1, 2}) job.partners.order(rank, std::to_string(rank));
    EXPECT_THAT(job.partners.answers(), testing::ElementsAre("", "1", "2"));
  };
  round_trip();
  EXPECT_FALSE(job.partners.stop_requested());
  job.signalled = 2;
  round_trip();
  round_trip();
  EXPECT_TRUE(job.partners.stop_requested());
  EXPECT_TRUE(job.partners.dismiss());
}

TEST(Launchers, AreKnownByTheirVariables) {
  // Slurm sets this also where it starts no MPI.
  const ScopedVariable tasks("SLURM_STEP_NUM_TASKS", "8");
  EXPECT_ERROR(InputError, launched_ranks(), "--mpi=pmix");
  const ScopedVariable terminal("SLURM_PTY_PORT", "40000");
  EXPECT_EQ(launched_ranks(), 1);
  const ScopedVariable pmix("PMIX_RANK", "0");
  EXPECT_EQ(launched_ranks(), 8);
  const ScopedVariable hydra("PMI_SIZE", "5");
  EXPECT_EQ(launched_ranks(), 5);
  const ScopedVariable open_mpi("OMPI_COMM_WORLD_SIZE", "3");
  EXPECT_EQ(launched_ranks(), 3);
  const ScopedVariable off("TUCANA_MPI", "off");
  EXPECT_EQ(launched_ranks(), 1);
  const ScopedVariable mistyped("TUCANA_MPI", "no");
  EXPECT_ERROR(InputError, launched_ranks(), "TUCANA_MPI is 'no'");
}

}  // namespace
}  // namespace tucana::test
