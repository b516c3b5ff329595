// Posts the teacher's selection back to the platform.

document.querySelector("main form").submit();
