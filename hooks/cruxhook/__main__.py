from cruxhook.main import main

main()
