// Refuses too large a choice of files before it is sent, and says that a form is on its way.

for (const field of document.querySelectorAll("input[type=file]")) {
  const { mostBytes, mostFiles, tooMuch } = field.dataset;
  field.addEventListener("change", () => {
    const bytes = [...field.files].reduce((sum, file) => sum + file.size, 0);
    field.setCustomValidity(bytes > Number(mostBytes) || field.files.length > Number(mostFiles) ? tooMuch : "");
    field.reportValidity();
  });
  field.form.addEventListener("submit", () => {
    const status = field.form.querySelector("[data-sending]");
    status.textContent = field.files.length ? status.dataset.sending : "";
  });
}
