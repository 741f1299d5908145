"""The worked example: CER 3/45, cpCER 5/45."""

from cpcer_desktop.core.problems import Side

EXAMPLE: dict[Side, str] = {
    "ref": (
        "[00:00:01] 화자1: 오늘 회의를 시작하겠습니다\n"
        "[00:00:05] 화자2: 네 안건부터 보겠습니다\n"
        "[00:00:09] 화자1: 첫 번째 안건은 예산입니다\n"
        "[00:00:14] 화자2: 예산은 이미 확정되었습니다"
    ),
    "hyp": (
        "[00:00:01] speaker_1: 오늘 회의를 시작하겠습니다 네\n"
        "[00:00:05] speaker_0: 안건부터 보겠습니다\n"
        "[00:00:09] speaker_1: 첫번째 안건은 예상입니다\n"
        "[00:00:14] speaker_0: 예산은 이미 확정됐습니다"
    ),
}
