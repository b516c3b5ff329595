// Copies a draft. A frame in Moodle is not allowed the clipboard API, whereas copying a selection is.

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", () => {
    const writing = button.closest(".writing");
    writing.querySelector(".draft").select();
    const { copied, failed } = button.dataset;
    writing.querySelector("[role=status]").textContent = document.execCommand("copy") ? copied : failed;
  });
}
